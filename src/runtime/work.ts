import type { Jobs } from '../jobs/job.ts';
import type { Store } from '../store/store.ts';
import type { Submit } from '../workspaces/submission.ts';

/** The durable side of a server. While the store is away, each call rejects with a 503. */
export interface Work {
  store: Store;
  jobs: Jobs;
  /** Queues a workspace of one revision, and resolves with the job's id once it is on disk. */
  submit: Submit;
}
