import { DataError, type ErrorCode } from '../../values/data-error.ts';

// Databases quote the offending value in their messages, so these are told in words of our own.
const faults = {
  duplicate: ['conflict', 'a record with the same key already exists'],
  reference: ['conflict', 'the change would break a reference between records'],
  contention: ['conflict', 'another change got in the way; try again'],
  missing: ['invalid', 'a required column got no value'],
  rule: ['invalid', 'the record breaks a rule of the database'],
  misfit: ['invalid', 'a value does not fit its column or operation'],
  locked: ['timeout', 'the database gave up waiting'],
  credentials: ['unavailable', "the database refused the connection's user or password"],
  absent: ['unavailable', 'the database does not exist or cannot be opened'],
  down: ['unavailable', 'the database cannot do the work now'],
  denied: ['forbidden', 'the database does not allow this statement'],
  other: ['failed', 'the database refused the statement'],
} as const satisfies Record<string, readonly [ErrorCode, string]>;

export type Fault = keyof typeof faults;

/** `detail` holds no values. A conflict is shown to an API's caller, and so leaves it out. */
export function sqlFault(fault: Fault, detail: string): DataError {
  const [code, message] = faults[fault];
  if (code === 'conflict') return new DataError(code, message, { status: 409 });
  return new DataError(code, `${message}: ${detail}`);
}

/** The first whose pattern matches a driver's code. */
export function faultOf(code: string, patterns: readonly (readonly [RegExp, Fault])[]): Fault {
  return patterns.find(([pattern]) => pattern.test(code))?.[1] ?? 'other';
}
