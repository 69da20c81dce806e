import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { AwsClient } from 'aws4fetch';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { s3 } from '../../src/connections/s3/s3.ts';
import { s3Files } from '../../src/steps/services/s3-files.ts';
import { defaultLimits } from '../../src/values/limits.ts';
import { runWith } from '../connections/servers.ts';
import { freePorts, home } from './programs.ts';

const keys = { accessKey: 'millrace', secretKey: randomBytes(16).toString('hex') };
const client = new AwsClient({
  accessKeyId: keys.accessKey,
  secretAccessKey: keys.secretKey,
  service: 's3',
  retries: 0,
});
let url: string;

beforeAll(async () => {
  const { folder, start } = home();
  const identities = [{ name: 'tests', credentials: [keys], actions: ['Admin', 'Read', 'List', 'Write'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  url = `http://127.0.0.1:${ports[0]}`;
  const args = [
    'server',
    `-dir=${folder}`,
    '-ip=127.0.0.1',
    '-ip.bind=127.0.0.1',
    '-s3',
    '-s3.config=s3.json',
    '-master.volumeSizeLimitMB=64',
    '-volume.max=20',
    '-master.peers=none',
    '-master.telemetry=false',
    '-s3.port.iceberg=0',
    '-volume.minFreeSpace=100MiB',
    `-s3.localSocket=${folder}/s3.sock`,
    `-filer.localSocket=${folder}/filer.sock`,
  ];
  return start('weed', [...args, ...names.map((name, index) => `-${name}=${ports[index]}`)], async () => {
    await client.fetch(`${url}/shop`, { method: 'PUT' });
    expect((await client.fetch(`${url}/shop/ready`, { method: 'PUT', body: 'x'.repeat(4096) })).status).toBe(200);
  });
});

function folder(changes?) {
  const options = s3.options.parse({ url, bucket: 'shop', prefix: 'in/', ...keys, ...changes });
  const bucket = s3.open(options, { name: 'archive', limits: defaultLimits });
  onTestFinished(() => bucket.close());
  return s3Files(bucket);
}

const uploads = async () => (await (await client.fetch(`${url}/shop?uploads`)).text()).match(/<UploadId>/g) ?? [];

test.each([0, 10, 20e6])('guarantee 16: an object of %i bytes appears whole, and only on commit', async (size) => {
  const files = folder();
  const path = `archive/${size}/a b+é%(1).bin`;
  const content = randomBytes(size);
  const draft = await files.draft(path);
  for (let start = 0; start < size; start += 1e6) await draft.write(content.subarray(start, start + 1e6));
  await draft.close();
  await expect(buffer(files.read(path))).rejects.toMatchObject({ code: 'notFound' });
  await draft.commit();
  expect((await buffer(files.read(path))).equals(content)).toBe(true);
});

test('guarantee 16: a discarded draft leaves the old object, and no parts', async () => {
  const files = folder();
  await client.fetch(`${url}/shop/in/kept.txt`, { method: 'PUT', body: 'old' });
  const draft = await files.draft('archive/kept.txt');
  await draft.write(Buffer.alloc(9e6));
  expect(await uploads()).toHaveLength(1);
  await draft.discard();
  expect(await uploads()).toEqual([]);
  expect(await text(files.read('archive/kept.txt'))).toBe('old');
});

test('a wrong key is refused, and no path leaves the prefix', async () => {
  await expect(text(folder({ secretKey: 'wrong' }).read('archive/a'))).rejects.toThrow('403 SignatureDoesNotMatch');
  await expect(text(folder().read('archive/../ready'))).rejects.toMatchObject({ code: 'forbidden' });
});

test("steps use the connection's name as a folder", async () => {
  const archive = { type: 's3', url, bucket: 'shop', accessKey: keys.accessKey, secretKey: '${{ secrets.KEY }}' };
  const run = (steps, input?) => runWith({ archive }, steps, { input, variables: { KEY: keys.secretKey } });
  const input = [{ code: 'A1' }];
  await run([{ write: 'archive/2027/items.csv.gz' }], input);
  await run([{ write: 'archive/2027/items.csv.gz' }, { fail: 'no' }], [{ code: 'B2' }]);
  expect((await run([{ read: 'archive/2027/items.csv.gz' }])).result).toEqual(input);
});
