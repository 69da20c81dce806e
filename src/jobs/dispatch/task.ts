import type { PendingJob } from '../../store/store.ts';

/** A job that has not ended, as the server holds it. */
export interface Task {
  job: PendingJob;
  /** Where it waits now. The queue that it was submitted to may have gone. */
  queue: string;
  /** Its parameters and payload are only in the store. */
  isShelved: boolean;
}

/** Whether it must have a process to itself, so that a crash can only be its own doing. */
export const runsAlone = ({ job }: Task) => job.isSuspect === true || job.strikes > 0;

/** When a job that waits expires. One that has been started before has met its `startBy`. */
export function waitsUntil({ startBy = Infinity, endBy = Infinity, attempt }: PendingJob): number {
  return attempt > 0 ? endBy : Math.min(startBy, endBy);
}
