import { hostname } from 'node:os';
import type { Work } from '../apis/call.ts';
import type { Conductor } from '../automations/conductor.ts';
import type { Jobs } from '../jobs/job.ts';
import type { Files } from '../pipeline/files.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import { needsOf, type Revision } from '../project/revision.ts';
import type { NewJob, Store } from '../store/store.ts';
import { toJson } from '../values/json.ts';
import type { Submission } from '../workspaces/submission.ts';
import { type Packed, pack } from './payload.ts';

/** The durable side of a server, which outlives its revisions. */
export interface Durable {
  store: Store;
  jobs: Jobs;
  conductor: Conductor;
  /** Waits, if need be, until the store has the revision. */
  keep(revision: Revision): Maybe<void>;
  /** Whether one more failure may be recorded just now. */
  admitFailure(): boolean;
  conceal(text: string): string;
}

export function makeWork(revision: Revision, files: Files, durable: Durable): Work {
  const { store, jobs } = durable;
  function describe(submission: Submission, { payload, blobs }: Packed): NewJob {
    const { source, timeout, maxRuntime, maxTimeInQueue, ticket } = submission;
    const [repository = '', workspace = ''] = submission.workspace.split('/');
    const isEndpoint = source.type === 'dataVirtualization';
    const timeQueued = Date.now();
    const job: NewJob = {
      repository,
      workspace,
      queue: submission.queue ?? jobs.queueFor(repository),
      sourceType: source.type,
      sourceID: isEndpoint ? source.namespace : null,
      description: isEndpoint ? source.endpoint : '',
      user: submission.user,
      revision: revision.id,
      parameters: toJson(submission.params),
      payload,
      timeQueued,
    };
    const { remembering } = needsOf(revision, submission.workspace);
    if (remembering.length > 0) job.locks = remembering;
    if (blobs.length > 0) job.blobs = blobs;
    if (timeout !== undefined) job.endBy = timeQueued + timeout;
    if (maxTimeInQueue !== undefined) job.startBy = timeQueued + maxTimeInQueue;
    if (maxRuntime !== undefined) job.maxRuntime = maxRuntime;
    if (ticket) job.ticket = ticket;
    return job;
  }

  return {
    store,
    jobs,
    needsEngine: (workspace) => needsOf(revision, workspace).engine,

    async submit(submission) {
      const ready = andThen(durable.keep(revision), () => pack(submission, files, store.blobs));
      const packed = ready instanceof Promise ? await ready : ready;
      try {
        const [id = 0] = await jobs.submit([describe(submission, packed)]);
        return id;
      } catch (error) {
        await Promise.allSettled(packed.blobs.map((name) => store.blobs.remove(name)));
        throw error;
      }
    },

    recordFailure(submission, failure, timeStarted) {
      if (!durable.admitFailure()) return;
      const statusMessage = durable.conceal(failure.describe());
      const timeFinished = Date.now();
      // Should the server die between the two commits, the job has expired, and does not run.
      const job = {
        ...describe(submission, { payload: null, blobs: [] }),
        timeQueued: timeStarted,
        endBy: timeStarted,
      };
      void (async () => {
        await durable.keep(revision);
        const [id = 0] = (await store.commit({ add: [job] })) ?? [];
        store.started({ id, attempt: 1, engineName: 'server', engineHost: hostname(), timeStarted });
        const log = [{ time: timeFinished, level: 'error' as const, message: statusMessage }];
        const steps = toJson({ steps: [], failed: failure.site?.step ?? null });
        const usage = { cpuTime: 0, peakMemoryUsage: 0, featureOutputCount: 0 };
        await store.commit({
          end: { id, attempt: 1, status: 'failure', statusMessage, timeFinished, steps, log, ...usage },
        });
        // The failure is in the log either way.
      })().catch(() => {});
    },
  };
}
