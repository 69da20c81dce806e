import { pick, statement, type Transaction } from './database.ts';
import type { JobRow, Progress, Tables } from './tables.ts';

// A block packs the cohorts and times of jobs with neighbouring ids into one row. No index serves every mix of filter,
// order and offset, and a database takes far too long to visit a million rows, but a million numbers are soon scanned.

export const jobsInBlock = 1024;

/** The cohort at an id that has no job. */
export const noCohort = 0;

export type Slot = Pick<JobRow, 'id' | 'cohort'> & Pick<Progress, 'timeStarted' | 'timeFinished'>;

const COHORT_SIZE = 4;
const TIME_SIZE = 8;

export const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
export const cohortAt = (cohorts: DataView, place: number) => cohorts.getUint32(place * COHORT_SIZE, true);
/** `NaN` for a job without the time. */
export const timeAt = (times: DataView, place: number) => times.getFloat64(place * TIME_SIZE, true);

const select = statement<{ id: number }>()((db, { id }) => db.selectFrom('blocks').selectAll().where('id', '=', id));
const insert = statement<Tables['blocks']>()((db, block) =>
  db.insertInto('blocks').values(pick(block, ['id', 'firstFinished', 'cohorts', 'timeFinished', 'timeStarted'])),
);
const update = statement<Tables['blocks']>()((db, block) =>
  db
    .updateTable('blocks')
    .set(pick(block, ['firstFinished', 'cohorts', 'timeFinished', 'timeStarted']))
    .where('id', '=', block.id),
);
const remove = statement<{ id: number }>()((db, { id }) => db.deleteFrom('blocks').where('id', '=', id));

function emptyBlock(id: number): Tables['blocks'] {
  const column = (size: number) => Buffer.alloc(jobsInBlock * size);
  return {
    id,
    firstFinished: null,
    cohorts: column(COHORT_SIZE),
    timeFinished: column(TIME_SIZE),
    timeStarted: column(TIME_SIZE),
  };
}

async function writeBlock(tx: Transaction, id: number, slots: readonly Slot[]): Promise<void> {
  const [stored] = await select(tx, { id });
  const block = stored ?? emptyBlock(id);
  const [cohorts, started, finished] = [viewOf(block.cohorts), viewOf(block.timeStarted), viewOf(block.timeFinished)];
  for (const slot of slots) {
    const place = slot.id % jobsInBlock;
    cohorts.setUint32(place * COHORT_SIZE, slot.cohort, true);
    started.setFloat64(place * TIME_SIZE, slot.timeStarted ?? Number.NaN, true);
    finished.setFloat64(place * TIME_SIZE, slot.timeFinished ?? Number.NaN, true);
  }
  let isEmpty = true;
  let firstFinished = Infinity;
  for (let place = 0; place < jobsInBlock; place++) {
    if (cohortAt(cohorts, place) === noCohort) continue;
    isEmpty = false;
    if (timeAt(finished, place) < firstFinished) firstFinished = timeAt(finished, place);
  }
  block.firstFinished = firstFinished === Infinity ? null : firstFinished;
  await (isEmpty ? remove : stored ? update : insert)(tx, block);
}

export async function writeSlots(tx: Transaction, slots: readonly Slot[]): Promise<void> {
  const byBlock = new Map<number, Slot[]>();
  for (const slot of slots) {
    const id = Math.floor(slot.id / jobsInBlock);
    if (!byBlock.get(id)?.push(slot)) byBlock.set(id, [slot]);
  }
  for (const [id, changed] of byBlock) await writeBlock(tx, id, changed);
}

export function clearSlots(tx: Transaction, ids: readonly number[]): Promise<void> {
  const slots = ids.map((id) => ({ id, cohort: noCohort, timeStarted: null, timeFinished: null }));
  return writeSlots(tx, slots);
}
