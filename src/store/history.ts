import { sql } from 'kysely';
import { cohortAt, jobsInBlock, timeAt, viewOf } from './blocks.ts';
import type { Transaction } from './database.ts';
import { jobsById } from './job-reads.ts';
import { type Cut, cutOf } from './ranks.ts';
import type { Job, JobQuery } from './store.ts';

const filters = ['repository', 'workspace', 'queue', 'engineName', 'sourceType', 'sourceID'] as const;

interface Block {
  id: number;
  cohorts: DataView;
  /** Unset in the order of ids, where every job has the key 0. */
  times: DataView | undefined;
}

/** The blocks in the direction of a query, and a 1 at the id of each cohort that passes its filters. */
interface Scan {
  blocks: Block[];
  wanted: Uint8Array;
  descending: boolean;
}

async function wantedCohorts({ db }: Transaction, query: JobQuery): Promise<Uint8Array> {
  let cohorts = db.selectFrom('cohorts');
  if (query.status?.length) cohorts = cohorts.where('status', 'in', query.status);
  for (const name of filters) {
    const value = query[name];
    if (value !== undefined) cohorts = cohorts.where(name, '=', value);
  }
  // One text crosses from the database several times sooner than a row for each id.
  const list = sql<string | null>`string_agg(cast(id as text), ',')`;
  const found = await cohorts.select(list.as('list')).executeTakeFirstOrThrow();
  const ids: number[] = JSON.parse(`[${found.list ?? ''}]`);
  const wanted = new Uint8Array(ids.reduce((most, id) => Math.max(most, id + 1), 0));
  for (const id of ids) wanted[id] = 1;
  return wanted;
}

async function readBlocks({ db }: Transaction, { by, descending }: JobQuery['sort']): Promise<Block[]> {
  const times = sql<Uint8Array | null>`${by === 'timeQueued' ? sql.lit(null) : sql.ref(by)}`;
  const blocks = db.selectFrom('blocks').select(['id', 'cohorts', times.as('times')]);
  const rows = await blocks.orderBy('id', descending ? 'desc' : 'asc').execute();
  return rows.map(({ id, cohorts, times }) => ({
    id,
    cohorts: viewOf(cohorts),
    times: times ? viewOf(times) : undefined,
  }));
}

/** Writes the keys and ids of a block's wanted jobs, in the query's direction, and returns how many there are. */
function unpack({ wanted, descending }: Scan, { id, cohorts, times }: Block, keys: Float64Array, ids: Float64Array) {
  let count = 0;
  for (let step = 0; step < jobsInBlock; step++) {
    const place = descending ? jobsInBlock - 1 - step : step;
    const cohort = cohortAt(cohorts, place);
    if (cohort >= wanted.length || wanted[cohort] === 0) continue;
    const time = times ? timeAt(times, place) : 0;
    keys[count] = Number.isNaN(time) ? Infinity : descending ? -time : time;
    ids[count++] = id * jobsInBlock + place;
  }
  return count;
}

function keysOf(scan: Scan): Float64Array {
  const keys = new Float64Array(scan.blocks.length * jobsInBlock);
  const ids = new Float64Array(jobsInBlock);
  let count = 0;
  for (const block of scan.blocks) count += unpack(scan, block, keys.subarray(count), ids);
  return keys.subarray(0, count);
}

function idsWithin(scan: Scan, { first, last, skipped, closing }: Cut, size: number): number[] {
  const [keys, ids] = [new Float64Array(jobsInBlock), new Float64Array(jobsInBlock)];
  const page: { key: number; id: number }[] = [];
  for (const block of scan.blocks) {
    const count = unpack(scan, block, keys, ids);
    for (let index = 0; index < count; index++) {
      const key = keys[index] ?? 0;
      if (key < first || key > last || (key === last && closing-- <= 0) || (key === first && skipped-- > 0)) continue;
      page.push({ key, id: ids[index] ?? 0 });
    }
    if (page.length === size) break;
  }
  return page.sort((a, b) => (a.key === b.key ? 0 : a.key - b.key)).map(({ id }) => id);
}

export async function readPage(tx: Transaction, query: JobQuery): Promise<{ items: Job[]; totalCount: number }> {
  const { sort, offset, limit } = query;
  const wanted = await wantedCohorts(tx, query);
  const scan = { wanted, blocks: wanted.length > 0 ? await readBlocks(tx, sort) : [], descending: sort.descending };
  const keys = keysOf(scan);
  const totalCount = keys.length;
  const end = Math.min(offset + limit, totalCount);
  if (end <= offset) return { items: [], totalCount };
  const cut =
    sort.by === 'timeQueued' ? { first: 0, last: 0, skipped: offset, closing: end } : cutOf(keys, offset, end);
  return { items: await jobsById(tx, idsWithin(scan, cut, end - offset)), totalCount };
}
