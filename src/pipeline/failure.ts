import type { Position } from '../source/problem.ts';
import { DataError, type Disclosure, type ErrorCode, messageOf } from '../values/data-error.ts';

export interface FailureSite {
  step: string;
  position: Position;
  /** Which record: "record 3 (resources/items.csv, line 17)". */
  place?: string | undefined;
}

/** Why a run ended without a result. */
export class RunFailure extends Error {
  readonly code: ErrorCode;
  readonly disclosure: Disclosure | undefined;
  readonly site: FailureSite | undefined;
  /** The outermost `call` step that it came through, which knows the record that a user can look for. */
  caller: FailureSite | undefined;

  constructor(cause: unknown, site?: FailureSite) {
    super(messageOf(cause), { cause });
    this.code = cause instanceof DataError ? cause.code : 'failed';
    this.disclosure = cause instanceof DataError ? cause.disclosure : undefined;
    this.site = site;
  }

  static from(error: unknown): RunFailure {
    return error instanceof RunFailure ? error : new RunFailure(error);
  }

  /** For the log: the stack, if the cause is a fault in Millrace. */
  trace(): { stack?: string } {
    const { cause } = this;
    return cause instanceof Error && !(cause instanceof DataError) && cause.stack ? { stack: cause.stack } : {};
  }

  /** For the author, never for the caller of an API. */
  describe(): string {
    if (!this.site) return this.message;
    const own = `${where(this.site)}: step "${this.site.step}" failed${onRecord(this.site)}: ${this.message}`;
    return this.caller ? `${own} (called from ${where(this.caller)}${onRecord(this.caller)})` : own;
  }
}

const where = ({ position: { file, line, column } }: FailureSite) => `${file}:${line}:${column}`;
const onRecord = ({ place }: FailureSite) => (place ? ` on ${place}` : '');

const codes: Readonly<Record<number, ErrorCode>> = {
  400: 'invalid',
  403: 'forbidden',
  404: 'notFound',
  409: 'conflict',
  422: 'invalid',
  502: 'unavailable',
  503: 'unavailable',
  504: 'timeout',
};

export function codeOfStatus(status: number): ErrorCode {
  return codes[status] ?? 'failed';
}
