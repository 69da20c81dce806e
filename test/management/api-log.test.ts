import { appendFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ApiLog, logFile } from '../../src/management/api-log.ts';
import { readApiLog } from '../../src/management/api-log-reader.ts';
import { makeProject } from '../harness.ts';

const line = (n) => `${JSON.stringify({ n, api: n % 2 ? 'odd' : 'even' })}\n`;
const numbers = ({ items }) => items.map(({ n }) => n);

async function written(root, from, to) {
  const log = new ApiLog(root, { fileBytes: 200, files: 3 });
  for (let n = from; n < to; n++) log.write(Buffer.from(line(n)));
  await log.close();
  return log.folder;
}

test('the log keeps a bounded number of files, and gives the latest lines across them', async () => {
  const folder = await written(makeProject().root, 0, 100);
  expect(readdirSync(folder)).toHaveLength(3);
  expect(numbers(await readApiLog(folder, { apis: ['odd'], limit: 7 }))).toEqual([87, 89, 91, 93, 95, 97, 99]);
  expect(numbers(await readApiLog(folder, { apis: ['odd', 'even'], limit: 3 }))).toEqual([97, 98, 99]);
});

test('a follower gets each line once, over rotation, a restart and a torn line', async () => {
  const { root } = makeProject();
  const folder = await written(root, 0, 2);
  appendFileSync(logFile(folder, 1), '{"n":');
  let page = await readApiLog(folder, { apis: [], limit: 5 });
  await written(root, 2, 20);
  const seen = [];
  while (page.items.length > 0) {
    seen.push(...numbers(page));
    page = await readApiLog(folder, { apis: [], limit: 5, after: page.next });
  }
  expect(seen).toEqual([...Array(20).keys()]);
});

test('a disk that takes nothing drops lines without an error', async () => {
  const { path } = makeProject({ store: 'a file' });
  await expect(written(path('store'), 0, 5)).resolves.toBeDefined();
});
