import { pick, statement, type Transaction } from './database.ts';
import { writeEntry } from './entries.ts';
import { JobDrafts, sparseJson } from './job-drafts.ts';
import { appendLog } from './logs.ts';
import type { Change, Ending, LogLine, NewJob, Start } from './store.ts';
import type { Tables } from './tables.ts';
import { insertTicket, keepResult } from './tickets.ts';

/** A write that nobody waits for. */
export type Note = { start: Start } | Requeue | { log: number; lines: readonly LogLine[] };
type Requeue = { requeued: number; strikes: number; isSuspect: boolean };
export type Write = Change | Note;

const insertInputs = statement<Tables['inputs']>()((db, inputs) =>
  db.insertInto('inputs').values(pick(inputs, ['job', 'parameters', 'payload', 'needs'])),
);
const nameBlob = statement<Tables['blobs']>()((db, blob) =>
  db
    .insertInto('blobs')
    .values(pick(blob, ['job', 'role', 'name']))
    .onConflict((conflict) => conflict.doNothing()),
);

async function add(tx: Transaction, drafts: JobDrafts, job: NewJob): Promise<number> {
  const id = drafts.add(job);
  const { parameters, payload, blobs, locks, ticket } = job;
  await insertInputs(tx, { job: id, parameters, payload, needs: sparseJson({ blobs, locks }) });
  for (const name of blobs ?? []) await nameBlob(tx, { job: id, role: 'input', name });
  if (ticket) await insertTicket(tx, { job: id, id: ticket.id, owner: ticket.owner });
  return id;
}

async function start(drafts: JobDrafts, { id, attempt, engineName, engineHost, timeStarted }: Start): Promise<void> {
  const job = await drafts.pending(id);
  if (!job || attempt < job.attempt) return;
  job.attempt = attempt;
  job.timeStarted = timeStarted;
  job.traits.status = 'running';
  job.traits.engineName = engineName;
  job.engineHost = engineHost;
}

async function requeue(drafts: JobDrafts, { requeued, strikes, isSuspect }: Requeue): Promise<void> {
  const job = await drafts.pending(requeued);
  if (!job) return;
  job.strikes = strikes;
  job.suspect = Number(isSuspect);
  job.timeStarted = null;
  job.engineHost = null;
  job.traits.status = 'queued';
  job.traits.engineName = null;
}

/** Resolves with whether it took hold. */
async function end(tx: Transaction, drafts: JobDrafts, ending: Ending): Promise<boolean> {
  const job = await drafts.pending(ending.id);
  // Only a later start makes an attempt stale. One beyond the stored attempt is one whose start was lost.
  if (!job || ending.attempt < job.attempt) return false;
  job.attempt = ending.attempt;
  job.statusMessage = ending.statusMessage;
  job.timeFinished = ending.timeFinished;
  job.cpuTime = ending.cpuTime;
  job.peakMemoryUsage = ending.peakMemoryUsage;
  job.featureOutputCount = ending.featureOutputCount;
  job.steps = ending.steps;
  job.traits.status = ending.status;
  if (ending.log?.length) await appendLog(tx, job.id, ending.log);
  if (job.keep !== null) {
    await keepResult(tx, job.id, ending.result, ending.timeFinished + job.keep);
    const body = ending.result?.body;
    if (body && typeof body === 'object' && 'blob' in body) {
      await nameBlob(tx, { job: job.id, role: 'result', name: body.blob });
    }
  }
  return true;
}

async function change(tx: Transaction, drafts: JobDrafts, asked: Change): Promise<number[] | undefined> {
  if (asked.end && !(await end(tx, drafts, asked.end))) return undefined;
  const ids: number[] = [];
  for (const job of asked.add ?? []) ids.push(await add(tx, drafts, job));
  for (const entry of asked.entries ?? []) await writeEntry(tx, entry);
  return ids;
}

/** Applies a group of writes in order, and resolves with what `Store.commit` promises for each change among them. */
export async function applyWrites(tx: Transaction, writes: readonly Write[]): Promise<(number[] | undefined)[]> {
  const drafts = await JobDrafts.begin(tx);
  const outcomes: (number[] | undefined)[] = [];
  for (const write of writes) {
    if ('start' in write) await start(drafts, write.start);
    else if ('requeued' in write) await requeue(drafts, write);
    else if ('log' in write) await appendLog(tx, write.log, write.lines);
    else outcomes.push(await change(tx, drafts, write));
  }
  await drafts.save();
  return outcomes;
}
