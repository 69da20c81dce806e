import type { PendingJob } from '../../store/store.ts';
import { formatDuration } from '../../values/units.ts';
import type { Verdict } from './endings.ts';
import { waitsUntil } from './task.ts';

const expired = (reason: string): Verdict => ({ interruption: 'expired', message: `the job expired: ${reason}` });
const span = (from: number, to: number) => (to > from ? formatDuration(Math.round(to - from)) : '0s');

export function expiredWaiting(job: PendingJob): Verdict {
  return expired(`it was still in its queue after ${span(job.timeQueued, waitsUntil(job))}`);
}

/** The verdict on a running job whose time is up. `limit` is for a job that has no deadline of its own. */
export function overdue(job: PendingJob, timeStarted: number, limit: number, now: number): Verdict | undefined {
  const { timeQueued, endBy = Infinity, maxRuntime } = job;
  if (now >= endBy) return expired(`it had not ended ${span(timeQueued, endBy)} after it was queued`);
  const allowed = maxRuntime ?? (endBy === Infinity ? limit : Infinity);
  if (now < timeStarted + allowed) return undefined;
  return expired(`it ran for more than ${span(0, allowed)}${maxRuntime === undefined ? ' (limits.job)' : ''}`);
}
