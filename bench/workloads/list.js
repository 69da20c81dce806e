import { cachedToken } from './cached-token.js';
import { invoice } from './invoice.js';
import { invoiceFlow } from './invoice-flow.js';
import { jobs } from './jobs.js';
import { manualResponse } from './manual-response.js';
import { reload } from './reload.js';
import { spatialJoin } from './spatial-join.js';
import { startUp } from './start-up.js';
import { table } from './table.js';

/**
 * A workload is `{ id, title, run }`. `run({ scratch, peers, seconds, rounds })` resolves to rows of the table,
 * and whatever it started is stopped for it.
 */
export const workloads = [manualResponse, invoice, cachedToken, reload, startUp, jobs, table, invoiceFlow, spatialJoin];
