import * as z from 'zod';
import type { Cursor } from './cursor.ts';
import type { Path } from './source-file.ts';
import { nearest, unknown } from './suggest.ts';

type Issue = z.core.$ZodIssue;

/** Reads a value by its spec, and reports every mismatch. Unknown keys are reported, but do not stop the rest. */
export function readSpec<Spec extends z.ZodType>(spec: Spec, at: Cursor): z.output<Spec> | undefined {
  return read(spec, at, false);
}

/** As `readSpec`, but leaves out a bad entry of the map, so that the others can be checked in the same run. */
export function readEntries<Spec extends z.ZodType>(spec: Spec, at: Cursor): z.output<Spec> | undefined {
  return read(spec, at, true);
}

/** As `readEntries`, for values that are not all known yet. Those that are `pending` are left out without a word. */
export function readKnown<Spec extends z.ZodType>(spec: Spec, at: Cursor, pending: (value: unknown) => boolean) {
  return read(spec, at, true, pending);
}

function read<Spec extends z.ZodType>(spec: Spec, at: Cursor, dropBad: boolean, pending?: (value: unknown) => boolean) {
  const result = spec.safeParse(at.value, { error: explain, jitless: true });
  if (result.success) return result.data;

  const issues = result.error.issues.flatMap(narrow);
  const mended = structuredClone(at.value);
  const meant = new Set<string>();
  for (const issue of issues) {
    if (issue.code !== 'unrecognized_keys') continue;
    const known = issue.message.split('\n');
    for (const key of issue.keys) {
      at.at(...issue.path, key).error(unknown('key', key, known), 'key');
      remove(at.holding(mended), [...issue.path, key]);
      meant.add([...issue.path, nearest(key, known)].join());
    }
  }
  for (const issue of issues) {
    if (issue.code === 'unrecognized_keys' || meant.has(issue.path.join())) continue;
    if (!pending?.(at.at(...issue.path).value)) report(at.at(...issue.path), issue);
    if (dropBad) remove(at.holding(mended), issue.path.slice(0, 1));
  }
  return spec.safeParse(mended, { jitless: true }).data;
}

function remove(root: Cursor, path: Path): void {
  const { value } = root.at(...path.slice(0, -1));
  const key = path.at(-1);
  if (typeof value === 'object' && value !== null && key !== undefined) Reflect.deleteProperty(value, key);
}

function report(at: Cursor, issue: Issue): void {
  const name = at.path.findLast((key) => typeof key === 'string');
  if (at.value === undefined && issue.code !== 'custom') at.error(`"${name}" is missing`);
  else if (issue.code === 'invalid_key') at.error(issue.issues[0]?.message ?? issue.message, 'key');
  else at.error(name === undefined ? issue.message : `${name}: ${issue.message}`);
}

/** Of a union's forms, only the one that has the value's type is worth explaining. */
function narrow(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [issue];
  const misfits = (form: Issue[], codes: string[]) =>
    form.some(({ code, path }) => !path.length && codes.includes(code));
  const forms = issue.errors.map((form) => form.flatMap(narrow));
  const fitting = forms.find((form) => !misfits(form, ['invalid_type', 'invalid_value', 'invalid_union']));
  if (fitting) return fitting.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
  const messages = forms.map((form) => form[0]?.message ?? '');
  const misspelt = messages.find((message) => message.includes('did you mean'));
  const wanted = messages.map((message) => message.replace(/^.*?expected (?:one of: )?|, but .*$/g, ''));
  const found = messages.map((message) => /, but .*$/.exec(message)?.[0]).find(Boolean) ?? '';
  return [{ ...issue, message: misspelt ?? `expected ${[...new Set(wanted)].join(' or ')}${found}` }];
}

const typeNames: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  bigint: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a map',
  record: 'a map',
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      // Only here is the schema at hand, so its keys travel to `read` as the message.
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join('\n') : '';
    case 'invalid_type': {
      const { input, expected } = issue;
      const found = input === null ? 'empty' : typeNames[Array.isArray(input) ? 'array' : typeof input];
      const fix = expected === 'string' && typeof input !== 'object' ? '; put it in quotes' : '';
      return `expected ${typeNames[expected] ?? 'a value'}, but this is ${found}${fix}`;
    }
    case 'invalid_value': {
      const values = issue.values.map(String);
      return typeof issue.input === 'string' ? unknown('value', issue.input, values) : `expected ${values.join(', ')}`;
    }
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters long' : ''}`;
    default:
      return undefined;
  }
}
