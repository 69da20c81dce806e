import { STATUS_CODES } from 'node:http';
import { DataError, type ErrorCode } from '../../values/data-error.ts';

const codes: Readonly<Record<number, ErrorCode>> = {
  400: 'invalid',
  401: 'forbidden',
  403: 'forbidden',
  404: 'notFound',
  408: 'timeout',
  409: 'conflict',
  410: 'notFound',
  412: 'conflict',
  413: 'invalid',
  415: 'invalid',
  422: 'invalid',
  429: 'unavailable',
  501: 'failed',
  504: 'timeout',
};

/** The reply's own words are left out, since they may repeat what was sent. */
export function refusal(who: string, status: number, detail = STATUS_CODES[status]): DataError {
  const code = codes[status] ?? (status >= 500 ? 'unavailable' : 'failed');
  return new DataError(code, `${who} answered ${status}${detail ? ` ${detail}` : ''}`);
}
