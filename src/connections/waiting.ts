import { DataError, messageOf, systemCode } from '../values/data-error.ts';
import { formatDuration } from '../values/units.ts';

export interface Patience {
  timeout: number;
  signal: AbortSignal | undefined;
  /** The error once the time is up. */
  late(): DataError;
  /** Stops the work, when the wait for it has ended first. */
  giveUp(): void;
}

/** Waits for another system, but no longer than the timeout or the signal allow, whatever its driver does. */
export function patiently<T>(work: Promise<T>, { timeout, signal, late, giveUp }: Patience): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => leave(late()), timeout);
    const onAbort = () => leave(signal?.reason);
    function settle(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    }
    function leave(reason: unknown): void {
      settle();
      reject(reason);
      giveUp();
    }
    work.finally(settle).then(resolve, reject);
    if (signal?.aborted) onAbort();
    else signal?.addEventListener('abort', onAbort);
  });
}

export function silence(who: string, timeout: number): DataError {
  return new DataError('timeout', `${who} sent nothing for ${formatDuration(timeout)} (limits.idleUpstream)`);
}

const NO_TLS = 'HANDSHAKE_NO_SSL_SUPPORT';
const untrusted = /CERT|^UNABLE_TO_(?:VERIFY|GET_ISSUER)/;

const reasons: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  EPIPE: 'the connection was cut',
  UND_ERR_SOCKET: 'the connection was cut',
  ENOTFOUND: 'its host name is unknown',
  [NO_TLS]: 'it does not offer TLS',
  HANDSHAKE_SSL_ERROR: 'TLS failed; its certificate may not be trusted',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS on this port',
  EAI_AGAIN: 'its host name could not be looked up',
};

/** Drivers' own messages may quote a URL with its password, so only the code is used. */
export function unreachable(who: string, error: unknown): DataError {
  // PostgreSQL's driver gives this one no code.
  const lacksTls = messageOf(error).includes('does not support SSL');
  const code = String(systemCode(error) ?? (lacksTls ? NO_TLS : 'the connection was lost'));
  const reason = reasons[code] ?? (untrusted.test(code) ? `its certificate is not trusted (${code})` : code);
  return new DataError(/TIME_?D?OUT/.test(code) ? 'timeout' : 'unavailable', `${who} is out of reach: ${reason}`);
}

export function nameOf(connection: string): string {
  return `the connection "${connection}"`;
}

/** Whether the same request may fare better later. */
export function isPassing(error: unknown): boolean {
  return error instanceof DataError && (error.code === 'unavailable' || error.code === 'timeout');
}
