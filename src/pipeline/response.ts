import * as z from 'zod';
import type { Names, Scope } from '../expression/scope.ts';
import { compileTemplate, compileText, hasExpression, toText } from '../expression/template.ts';
import type { Format } from '../formats/format.ts';
import { formats } from '../formats/formats.ts';
import type { WriteOptions } from '../formats/options.ts';
import type { Cursor } from '../source/cursor.ts';
import { unknown } from '../source/suggest.ts';
import { DataError } from '../values/data-error.ts';
import type { Row } from '../values/value.ts';
import type { Head } from './answer.ts';
import { anyValue, compileInteger, computedInteger, valueMap } from './specs.ts';

const writable = formats.filter(({ readOnly }) => !readOnly);
const formatNames = writable.map(({ name }) => name);

/** What a `respond` step and an endpoint's manual response share. */
export const responseOptions = {
  status: computedInteger(200, 599).optional().describe('The HTTP status. Default: 200.'),
  headers: valueMap.optional().describe('Response headers. One whose value is null is left out.'),
  format: z
    .string()
    .optional()
    .describe(`One of ${formatNames.join(', ')}, or an expression that gives one. Default: what the caller accepts.`),
  body: anyValue.optional().describe('A template for the answer. Text is sent as text, anything else as JSON.'),
};

export const headerName = /^[\w!#$%&'*+.^`|~-]+$/;
const framingHeaders = ['content-length', 'transfer-encoding', 'connection', 'trailer'];

export interface CompiledHead {
  /** `undefined` if it is computed. */
  status: number | undefined;
  constant: boolean;
  references: readonly (readonly string[])[];
  evaluate(scope: Scope, row: Row | null): Head;
}

export function compileHead(at: Cursor, names: Names, options: WriteOptions = {}): CompiledHead {
  const written = at.at('status').value ?? 200;
  const status = compileInteger(at.at('status').holding(written), names, 200, 599);
  const format = compileFormat(at.at('format'), names);
  const headers = at
    .at('headers')
    .entries()
    .map(([name, entry]) => {
      if (!headerName.test(name)) entry.error(`"${name}" is not a header's name`, 'key');
      if (framingHeaders.includes(name.toLowerCase())) entry.error(`the server sets ${name} itself`, 'key');
      return { name: name.toLowerCase(), value: compileTemplate(entry, names) };
    });

  function evaluateHeaders(scope: Scope, row: Row | null): Record<string, string> {
    const values = headers.map(({ name, value }) => [name, value.evaluate(scope, row)] as const);
    return Object.fromEntries(
      values.flatMap(([name, value]) => (value === null ? [] : [[name, headerText(toText(value))]])),
    );
  }

  const parts = [status, format, ...headers.map(({ value }) => value)];
  return {
    status: typeof written === 'number' ? written : undefined,
    constant: parts.every((part) => part.constant),
    references: parts.flatMap((part) => part.references),
    evaluate: (scope, row) => ({
      status: status.evaluate(scope, row),
      headers: headers.length > 0 ? evaluateHeaders(scope, row) : undefined,
      format: format.evaluate(scope, row),
      options,
    }),
  };
}

/** Percent-encodes what a header cannot carry, so that no value can end its line. */
export function headerText(text: string): string {
  return text.replace(/[^ -~]+/g, (run) => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'));
}

function compileFormat(at: Cursor, names: Names) {
  const named = (name: unknown) => writable.find((format) => format.name === name);
  if (!hasExpression(at.value)) {
    const format = named(at.value);
    if (typeof at.value === 'string' && !format) at.error(unknown('format', at.value, formatNames));
    return { constant: true, references: [], evaluate: () => format };
  }
  const { references, evaluate } = compileText(at, names);
  return {
    constant: false,
    references,
    evaluate(scope: Scope, row: Row | null): Format | undefined {
      const name = evaluate(scope, row);
      const format = named(name);
      if (format || name === '') return format;
      throw new DataError('invalid', `the format must be one of ${formatNames.join(', ')}`, { status: 400 });
    },
  };
}
