import { compileCondition } from '../expression/template.ts';
import { Cursor } from '../source/cursor.ts';
import type { Problem } from '../source/problem.ts';
import { messageOf } from '../values/data-error.ts';

type Engines = Readonly<Record<string, { properties: string[] }>>;

/** A value that stands in no file. */
function unplaced(value: unknown, problems: Problem[] = []): Cursor {
  return new Cursor({ locate: () => ({ file: '', line: 1, column: 1, source: '' }) }, value, problems);
}

/** The engines that `{ names }` or `{ match }` chooses: all with no rule, and `undefined` if the rule is faulty. */
export function chooseEngines(rule: Cursor, engines: Engines): string[] | undefined {
  const listed = rule.at('names').value;
  const match = rule.at('match');
  if (Array.isArray(listed)) return Object.keys(engines).filter((name) => listed.includes(name));
  if (match.value === undefined) return Object.keys(engines);

  const names = { engine: { name: 'any', properties: 'any' } } as const;
  const faults: Problem[] = [];
  const { evaluate } = compileCondition(unplaced(match.value, faults), names);
  if (faults.length > 0) {
    // A faulty condition reads as false, so it was tried apart. This reports its faults where they stand.
    compileCondition(match, names);
    return undefined;
  }
  try {
    return Object.entries(engines).flatMap(([name, { properties }]) => {
      const scope = { $clock: Date.now, engine: { name, properties } };
      return evaluate(scope, null) ? [name] : [];
    });
  } catch (error) {
    return match.error(messageOf(error));
  }
}

/** As `chooseEngines`, for a rule that has been checked. */
export function enginesOf(rule: unknown, engines: Engines): string[] {
  return chooseEngines(unplaced(rule), engines) ?? [];
}
