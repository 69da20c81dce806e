export const errorCodes = ['invalid', 'conflict', 'notFound', 'forbidden', 'timeout', 'unavailable', 'failed'] as const;
export type ErrorCode = (typeof errorCodes)[number];

/** One bad field of a request or a record, such as `body.lines[2].price`. */
export interface FieldError {
  field: string;
  message: string;
}

/** What the caller of an API may be told about an error. Without it, the caller gets a bare 500. */
export interface Disclosure {
  status: number;
  errors?: FieldError[];
}

/** A fault in the data or its surroundings, not in Millrace. In a step, it rejects the record at hand. */
export class DataError extends Error {
  readonly code: ErrorCode;
  readonly disclosure: Disclosure | undefined;

  constructor(code: ErrorCode, message: string, disclosure?: Disclosure) {
    // A run may reject millions of records, and nobody reads these stacks.
    const frames = Error.stackTraceLimit;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = frames;
    this.code = code;
    this.disclosure = disclosure;
  }
}

export function invalid(message: string): DataError {
  return new DataError('invalid', message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Why a call to the system failed, without the machine's paths: "permission denied". */
export function reasonOf(error: unknown): string {
  return /^(?:\w+ )?E[A-Z]+: ([^,]*[a-z])/.exec(messageOf(error))?.[1] ?? messageOf(error);
}

export function systemCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
