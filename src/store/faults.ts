import { DataError, messageOf } from '../values/data-error.ts';

/** The store must not be used as it is, and waiting will not change that. */
export class StoreRefusal extends Error {}

export function unavailable(reason: string): DataError {
  return new DataError('unavailable', `the store is unavailable: ${reason}`, { status: 503 });
}

export function isUnavailable(error: unknown): error is DataError {
  return error instanceof DataError && error.code === 'unavailable';
}

/** An error on its way between threads, which its class would not survive. */
export interface Fault {
  kind: 'refusal' | 'unavailable' | 'defect';
  message: string;
}

export function faultOf(error: unknown): Fault {
  const kind = error instanceof StoreRefusal ? 'refusal' : isUnavailable(error) ? 'unavailable' : 'defect';
  return { kind, message: messageOf(error) };
}

export function errorOf({ kind, message }: Fault): Error {
  if (kind === 'unavailable') return new DataError('unavailable', message, { status: 503 });
  return kind === 'refusal' ? new StoreRefusal(message) : new Error(message);
}
