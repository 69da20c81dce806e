import { LRUCache } from 'lru-cache';
import type { Cursor } from '../source/cursor.ts';
import { toJson } from '../values/json.ts';
import type { Value } from '../values/value.ts';
import { type Generated, generate, type Mode } from './compiler/generate.ts';
import { checkRead } from './compiler/names.ts';
import type { Compiled, Names } from './scope.ts';

export { hasExpression } from './compiler/parse.ts';
export { toText } from './operations/text.ts';

/** Any YAML value. Text that is exactly one `${{ }}` keeps the expression's type; keys are literal. */
export function compileTemplate(at: Cursor, names: Names): Compiled {
  return compile(at, names, 'value', null);
}

/** As `compileTemplate`, with the result as text. */
export function compileText(at: Cursor, names: Names): Compiled<string> {
  return compile(at, names, 'text', '');
}

/** One expression, with or without its braces. Null counts as false. */
export function compileCondition(at: Cursor, names: Names): Compiled<boolean> {
  return compile(at, names, 'condition', false);
}

/** Generated code does not depend on the names in scope, so one entry serves every place where its text stands. */
const cache = new LRUCache<string, Generated>({
  max: 20_000,
  maxSize: 8_000_000,
  sizeCalculation: (_, key) => key.length,
});

/** A template with problems evaluates to `harmless`, so that checking can go on around it. */
function compile<T extends Value>(at: Cursor, names: Names, mode: Mode, harmless: T): Compiled<T> {
  // A cursor holds what YAML was read as, which is JSON data.
  const template = (at.value ?? null) as Value;
  const key = `${mode} ${toJson(template)}`;
  const generated = cache.get(key) ?? generate(template, mode);
  cache.set(key, generated);

  const faults = [...generated.faults, ...generated.reads.flatMap((read) => checkRead(read, names) ?? [])];
  for (const { path, offset, message } of faults) at.at(...path).error(message, offset);
  return {
    // The mode decides the type of the result.
    evaluate: faults.length > 0 ? () => harmless : (generated.evaluate as Compiled<T>['evaluate']),
    constant: generated.constant && faults.length === 0,
    references: generated.references,
  };
}
