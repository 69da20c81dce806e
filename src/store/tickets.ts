import { pick, statement, type Transaction } from './database.ts';
import { jobsById } from './job-reads.ts';
import type { JobResult, Store } from './store.ts';
import type { Tables } from './tables.ts';

type Ticket = Tables['tickets'];

export const insertTicket = statement<Pick<Ticket, 'job' | 'id' | 'owner'>>()((db, ticket) =>
  db.insertInto('tickets').values(pick(ticket, ['job', 'id', 'owner'])),
);
const settle = statement<Omit<Ticket, 'id' | 'owner'>>()((db, ticket) =>
  db
    .updateTable('tickets')
    .set(pick(ticket, ['expiresAt', 'result', 'bytes']))
    .where('job', '=', ticket.job),
);
const select = statement<{ id: string }>()((db, { id }) => db.selectFrom('tickets').selectAll().where('id', '=', id));

export async function keepResult(
  tx: Transaction,
  job: number,
  result: JobResult | undefined,
  expiresAt: number,
): Promise<void> {
  const bytes = result?.body instanceof Uint8Array ? result.body : null;
  const json = result ? JSON.stringify(bytes ? { ...result, body: null } : result) : null;
  await settle(tx, { job, expiresAt, result: json, bytes });
}

export async function readTicket(tx: Transaction, id: string, now: number): ReturnType<Store['ticket']> {
  const [ticket] = await select(tx, { id });
  if (!ticket || (ticket.expiresAt !== null && ticket.expiresAt <= now)) return undefined;
  const [job] = await jobsById(tx, [ticket.job]);
  const result: JobResult | undefined = ticket.result === null ? undefined : JSON.parse(ticket.result);
  if (result && ticket.bytes) result.body = ticket.bytes;
  return job && { owner: ticket.owner, job, result };
}
