import { exampleTime } from '../../src/expression/catalog.ts';
import { compileTemplate } from '../../src/expression/template.ts';
import { Cursor } from '../../src/source/cursor.ts';
import { DataError } from '../../src/values/data-error.ts';

export const scope = { $clock: () => Date.parse(exampleTime), params: { minimum: 2 } };
export const names = { row: 'any', params: { minimum: 'any' } };

/** Compiles a value that stands in no file. A problem's column is its offset in the text. */
export function compile(value, known = names, compiler = compileTemplate) {
  const problems = [];
  const locator = { locate: (path, aim) => ({ file: path.join('.'), line: 1, column: aim, source: '' }) };
  return { ...compiler(new Cursor(locator, value, problems), known), problems };
}

export function render(template, row = null, compiler = compileTemplate) {
  const { evaluate, problems } = compile(template, names, compiler);
  if (problems.length > 0) throw new Error(problems.map(({ message }) => message).join('\n'));
  return evaluate(scope, row);
}

export const run = (expression, row = null) => render(`\${{ ${expression} }}`, row);

export const problemsOf = (expression, known = names) =>
  compile(`\${{ ${expression} }}`, known).problems.map(({ message }) => message);

/** The message of the error that an expression throws when it runs. */
export function failureOf(expression, row = null) {
  try {
    run(expression, row);
  } catch (error) {
    if (error instanceof DataError && error.code === 'invalid') return error.message;
    throw error;
  }
  throw new Error(`${expression} did not fail`);
}
