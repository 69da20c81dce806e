import type { Row } from '../values/value.ts';
import type { Deadline } from './deadline.ts';
import { BATCH, type Flow } from './flow.ts';
import type { Output } from './step.ts';

/**
 * Sends `total` records, each made when its turn comes. Many go a batch at a time, so that the run takes turns with
 * others, obeys its deadline, and stops once everything downstream has had enough.
 */
export function sendPaced(out: Output, deadline: Deadline, total: number, make: (index: number) => Row): Flow {
  if (total > BATCH) return sendBatches(out, deadline, total, make);
  for (let index = 0; index < total; index++) out.send(make(index));
}

/** As `sendPaced`, for records whose number is not known. */
export function sendEach(out: Output, deadline: Deadline, rows: Iterator<Row>): Flow {
  for (let sent = 0; sent < BATCH; sent++) {
    const next = rows.next();
    if (next.done) return;
    out.send(next.value);
  }
  return takeTurn(out, deadline).then(() => (out.satisfied ? undefined : sendEach(out, deadline, rows)));
}

async function takeTurn(out: Output, deadline: Deadline): Promise<void> {
  await out.flush();
  await deadline.checkpoint();
}

async function sendBatches(out: Output, deadline: Deadline, total: number, make: (index: number) => Row) {
  for (let from = 0; from < total && !out.satisfied; from += BATCH) {
    for (let index = from; index < Math.min(total, from + BATCH); index++) out.send(make(index));
    await takeTurn(out, deadline);
  }
}
