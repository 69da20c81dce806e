import { writeSync } from 'node:fs';
import { openStore } from '../../src/store/open.ts';
import type { NewJob } from '../../src/store/store.ts';

// Ends a job and adds the next in one change, in many chains, and prints each id that is acknowledged.

const [folder = '', worker = '', samples = ''] = process.argv.slice(2);
const { job, end } = JSON.parse(samples);
const store = await openStore(folder, { worker, exclusive: true });

async function chain(): Promise<void> {
  let [id] = (await store.commit({ add: [job] })) ?? [];
  while (id !== undefined) {
    writeSync(1, `${id}\n`);
    const next: NewJob = { ...job, parent: id };
    [id] = (await store.commit({ end: { ...end, id }, add: [next] })) ?? [];
  }
}

await Promise.all(Array.from({ length: 16 }, chain));
