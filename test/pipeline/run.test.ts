import { expect, test, vi } from 'vitest';
import { Deadline } from '../../src/pipeline/deadline.ts';
import { sortIndexes } from '../../src/steps/sort-indexes.ts';
import { runWorkspace } from '../harness.ts';
import { numbered, prepare, resultOf, runSteps } from './running.ts';

test("an invoice's lines are priced, joined and answered, and the skipped ones logged", async () => {
  const yaml = `
    parameters:
      minimum: { type: number, default: 0, minimum: 0 }
    steps:
      - split: invoice_items
      - id: wanted
        filter: row.Quantity > params.minimum
      - set:
          total: \${{ row.Price * row.Quantity }}
          maker: \${{ row.Manufacturer.toLowerCase() }}
      - join: { file: resources/makers.csv, on: { maker: manufacturer }, fields: [workspace], expect: one }
      - respond: {}
      - from: wanted.failed
        log: Skipped \${{ row.Item }}`;
  const line = { Item: 'A', Price: 2, Quantity: 3, Manufacturer: 'Acme' };
  const { result, logged } = await runWorkspace(yaml, {
    files: { 'resources/makers.csv': 'manufacturer,workspace\nacme,order\n' },
    input: [{ invoice_items: [{ ...line }, { Item: 'B', Quantity: 0 }] }],
  });
  expect(result).toEqual([{ ...line, total: 6, maker: 'acme', workspace: 'order' }]);
  expect(logged).toEqual(['Skipped B']);
});

test('a run with no input starts from one record, and one with an empty input from none', async () => {
  expect(await resultOf(['set: { a: 1 }'])).toEqual([{ a: 1 }]);
  expect(await resultOf(['set: { a: 1 }'], [])).toEqual([]);
});

test('a small run of plain steps ends without a promise', () => {
  const { start } = prepare(['set: { a: [1] }', 'split: a', 'clone: 2', 'aggregate: { by: value }', 'sort: value']);
  expect(start()).toMatchObject({ ok: true });
});

test('a rejected record is as it came, with its error', async () => {
  const steps = [
    { id: 's', set: { a: 1, b: '${{ 1 / row.n }}' } },
    { from: 's.rejected', respond: {} },
  ];
  expect(await resultOf(steps, numbered(2))).toEqual([
    { n: 0, error: { code: 'invalid', message: expect.stringContaining('zero'), step: 's' } },
  ]);
});

const refusing = { id: 'f', fail: { status: '${{ row.status }}' } };

test.each([
  ['the reader', [refusing, { from: 'f.rejected', catch: ['conflict'], select: 'status' }]],
  [
    'the source',
    [
      { ...refusing, catch: ['conflict'] },
      { from: 'f.rejected', select: 'status' },
    ],
  ],
])('catch on %s takes its codes, and others still fail the run', async (_, steps) => {
  expect(await resultOf(steps, [{ status: 409 }])).toEqual([{ status: 409 }]);
  expect((await runSteps(steps, [{ status: 409 }, { status: 404 }])).failure.code).toBe('notFound');
});

test('each reader of rejected gets only the codes that it catches', async () => {
  const readers = ['conflict', 'notFound'].map((code) => ({
    from: 'f.rejected',
    catch: [code],
    log: `${code} \${{ row.status }}`,
  }));
  const { logged } = await runSteps([refusing, ...readers], [{ status: 409 }, { status: 404 }]);
  expect(logged).toEqual(['conflict 409', 'notFound 404']);
});

test('a port that a route names "invalid" does not change what another branch sees', async () => {
  const steps = [
    { id: 'r', route: { invalid: true } },
    { from: 'r.invalid', set: { n: 9 } },
    { from: 'input', respond: {} },
  ];
  expect(await resultOf(steps, numbered(1))).toEqual([{ n: 0 }]);
});

// biome-ignore format: a table
test.each([
  [['filter: row.n > 0'], numbered(2000), 'record 1500 (record 1501 of the input)'],
  [['read: { path: resources/n.csv, columns: { n: integer } }'], undefined, 'record 2 (resources/n.csv, line 3)'],
  [['split: list'], [{ list: [{ n: 1 }, { n: 1500 }] }], 'record 2 (list[1])'],
])("a failure after %j names the step, its file and line, and the record's place", async (steps, input, place) => {
  const files = { 'resources/n.csv': 'n\n1\n1500\n' };
  const { error } = await runSteps([...steps, 'set: { x: "${{ 1 / (row.n - 1500) }}" }'], input, { files });
  expect(error).toContain(`workspaces/test/main.yaml:3:5: step "set" failed on ${place}: `);
});

test('limit stops the reader above it, and closes the file', async () => {
  const { start, services } = prepare(['read: data/endless.ndjson', 'filter: row.n == 1', 'limit: 3']);
  const closed = vi.fn();
  services.files.read = async function* () {
    try {
      for (;;) yield Buffer.from('{"n":1}\n'.repeat(500));
    } finally {
      closed();
    }
  };
  expect((await start()).answer.content.rows).toHaveLength(3);
  expect(closed).toHaveBeenCalledOnce();
});

test('limit does not cut short another branch', async () => {
  const steps = [
    { id: 'all', clone: 5000 },
    { limit: 1 },
    { from: 'all', aggregate: { fields: { count: { count: '*' } } } },
  ];
  expect(await resultOf(steps)).toEqual([{ count: 5000 }]);
});

test('guarantee 16: a deadline ends a busy run with 504, and aborts its calls', async () => {
  const deadline = new Deadline(20);
  const { signal } = deadline;
  const { failure } = await prepare(['clone: 1000000000000', 'aggregate: {}']).start({ deadline });
  expect([failure.disclosure.status, signal.aborted]).toEqual([504, true]);
  expect(failure.message).toBe('the run passed its timeout of 20ms');
});

test('a deadline ends a run that waits for its input', async () => {
  const input = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) };
  const { failure } = await prepare(['limit: 1']).start({ input, deadline: new Deadline(10) });
  expect(failure.code).toBe('timeout');
});

test('a long sort stops part of the way when its run is stopped', async () => {
  const deadline = new Deadline(20_000);
  let comparisons = 0;
  const order = (a, b) => {
    if (++comparisons === 10) deadline.stop(new Error('stopped'));
    return a - b;
  };
  await expect(sortIndexes(100_000, order, deadline)).rejects.toThrow('stopped');
  expect(comparisons).toBeLessThan(50_000);
});

test('a long list is split a batch at a time, and no further than needed', async () => {
  let reads = 0;
  const list = new Proxy(numbered(50_000), { get: (target, key) => ++reads && target[key] });
  expect(await resultOf(['split: list', 'limit: 1'], [{ list }])).toEqual([{ n: 0 }]);
  expect(reads).toBeLessThan(5000);
});
