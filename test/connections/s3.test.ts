import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { s3 } from '../../src/connections/s3/s3.ts';
import { s3Files } from '../../src/steps/services/s3-files.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { webService } from './servers.ts';

async function writePart(files, stop) {
  const draft = await files.draft('archive/a.csv', stop);
  await draft.write(Buffer.alloc(9e6));
}

test.each([
  ['read', (files, stop) => buffer(files.read('archive/a.csv', stop))],
  ['upload', writePart],
])('guarantee 16: a run that stops aborts its %s', async (_, work) => {
  const stop = new AbortController();
  const { url, requests } = await webService(() => stop.abort(new Error('stopped')));
  const options = s3.options.parse({ url, bucket: 'b', accessKey: 'a', secretKey: 's' });
  const bucket = s3.open(options, { name: 'archive', limits: defaultLimits });
  onTestFinished(() => bucket.close());
  await expect(work(s3Files(bucket), stop)).rejects.toThrow('stopped');
  await expect.poll(() => requests[0].isClosed).toBe(true);
});
