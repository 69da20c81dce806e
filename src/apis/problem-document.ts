import { STATUS_CODES } from 'node:http';
import { DataError, type FieldError } from '../values/data-error.ts';
import { describeErrors } from '../values/schema.ts';
import type { Reply } from './call.ts';

const problemHeaders = { 'content-type': 'application/problem+json' };

/** An RFC 9457 problem document. */
export function problem(
  status: number,
  detail: string,
  more: { errors?: FieldError[] | undefined; instance?: string } = {},
): Reply {
  const title = STATUS_CODES[status] ?? 'Error';
  return {
    status,
    headers: problemHeaders,
    body: JSON.stringify({ type: 'about:blank', title, status, detail, ...more }),
  };
}

/** A fault of the request, to be thrown while it is read. */
export function refusal(status: number, message: string): DataError {
  return new DataError('invalid', message, { status });
}

export function badFields(errors: FieldError[]): DataError {
  return new DataError('invalid', describeErrors(errors), { status: 400, errors });
}

/** What a parser found wrong with a body is the caller's fault, and safe to tell. */
export function asBodyFault(error: unknown): unknown {
  if (!(error instanceof DataError) || error.disclosure) return error;
  return new DataError('invalid', `body: ${error.message}`, {
    status: 400,
    errors: [{ field: 'body', message: error.message }],
  });
}
