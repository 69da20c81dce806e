import fc from 'fast-check';
import { expect, test } from 'vitest';
import { numbered, prepare, recordsOf, resultOf } from './running.ts';

const seeded = (numRuns) => ({ seed: 20270102, numRuns });
const small = fc.integer({ min: 0, max: 3 });
const record = fc.record({ k: small, n: fc.option(small), l: fc.array(fc.record({ n: small }), { maxLength: 2 }) });
const records = fc.array(record, { minLength: 2, maxLength: 12 });
const lookup = { 'resources/keys.json': '[{"k":0,"l":[{"n":1}]},{"k":1,"v":1},{"k":1,"v":2}]' };

/** Each with the ports that a later step may read. */
const kinds = [
  [{ set: { n: '${{ (row.n ?? 0) + 1 }}' } }, ['']],
  [{ set: { k: '${{ (row.k ?? 0) + 1 }}', 'o.n': '${{ row.n }}' } }, ['']],
  [{ set: { l: ['${{ row }}', '${{ row }}'] } }, ['']],
  [{ set: { was: 1, n: '${{ 6 / row.k }}' } }, ['', '.rejected']],
  [{ create: [{ k: 1, l: [{ n: 1 }] }] }, ['']],
  [{ create: ['${{ row }}', '${{ row }}'] }, ['']],
  [{ filter: 'row.k > 1' }, ['', '.failed']],
  [{ route: { invalid: 'row.k != 0' } }, ['.invalid', '.other']],
  [{ validate: { schema: { properties: { k: { const: 1 } } } } }, ['', '.invalid']],
  [{ split: 'l' }, ['', '.rejected']],
  [{ split: { field: 'l', keep: 'all' } }, ['', '.rejected']],
  [{ clone: 2 }, ['']],
  [{ select: ['k', 'l'] }, ['']],
  [{ sort: 'k' }, ['']],
  [{ dedupe: 'k' }, ['', '.duplicate']],
  [{ limit: 3 }, ['']],
  [{ sample: 2 }, ['']],
  [{ aggregate: { by: 'k', fields: { l: { list: '*' } } } }, ['']],
  [{ join: { file: 'resources/keys.json', on: 'k', keep: 'all' } }, ['', '.unmatched']],
  [{ join: { with: 'input', on: 'k', into: 'l' } }, ['', '.unmatched']],
];

/** Steps that each read an earlier port. Every port that is left over is gathered, and answered at the end. */
const graph = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(5)), { minLength: 2, maxLength: 7 }).map((picks) => {
  const ports = ['input'];
  const steps = picks.map(([[step, own], back], index) => {
    const from = ports.at(-1 - (back % ports.length));
    ports.push(...own.map((port) => `s${index}${port}`));
    return { id: `s${index}`, from, ...step };
  });
  const ends = ports
    .filter((port) => !steps.some(({ from }) => from === port))
    .map((from, index) => ({ id: `end${index}`, from, aggregate: { fields: { [from]: { list: '*' } } } }));
  return [...steps, ...ends, { from: ends.map(({ id }) => id), respond: {} }];
});

async function byPort(pending) {
  const { answer, failure } = await pending;
  if (failure) throw new Error(failure.describe());
  return Object.assign({}, ...(await recordsOf(answer)));
}

test('changing records in place is never observable', () =>
  fc.assert(
    fc.asyncProperty(graph, records, async (steps, input) => {
      const { start, workspace } = prepare(steps, lookup);
      const inPlace = structuredClone(await byPort(start({ input: structuredClone(input) })));
      for (const node of workspace.graph.nodes) node.owns = 'shared';
      expect(await byPort(start({ input: structuredClone(input) }))).toEqual(inPlace);
    }),
    seeded(200),
  ));

test('results do not depend on where batches end', () =>
  fc.assert(
    fc.asyncProperty(graph, records, fc.integer({ min: 1, max: 4 }), async (steps, input, size) => {
      const { start } = prepare(steps, lookup);
      async function* batches() {
        for (let from = 0; from < input.length; from += size) yield structuredClone(input.slice(from, from + size));
      }
      const whole = await byPort(start({ input: structuredClone(input) }));
      expect(await byPort(start({ input: batches() }))).toEqual(whole);
    }),
    seeded(100),
  ));

function agrees(step, reference, files?) {
  const { start } = prepare([step], files);
  return fc.assert(
    fc.asyncProperty(records, async (given) => {
      const { answer } = await start({ input: structuredClone(given) });
      expect(await recordsOf(answer)).toEqual(reference(structuredClone(given)));
    }),
    seeded(100),
  );
}

test('sort agrees with the built-in stable sort', () =>
  agrees('sort: [-k, n]', (rows) => rows.sort((a, b) => b.k - a.k || (a.n ?? 9) - (b.n ?? 9))));

test('a sort that is long enough to merge is stable too', async () => {
  const rows = numbered(27_000).map(({ n }) => ({ n, k: (n * 7919) % 101 }));
  const sorted = await resultOf(['sort: -k'], [...rows]);
  expect(sorted.map(({ n }) => n).join()).toBe(
    rows
      .sort((a, b) => b.k - a.k)
      .map(({ n }) => n)
      .join(),
  );
});

test('dedupe agrees with a search for the first of each key', () =>
  agrees('dedupe: [k, n]', (rows) => rows.filter((a) => a === rows.find((b) => a.k === b.k && a.n === b.n))));

test('join agrees with two loops', () =>
  agrees('join: { with: input, on: { k: n }, fields: [l] }', (rows) =>
    rows.flatMap((ours) => rows.filter(({ n }) => n === ours.k).map(({ l }) => ({ ...ours, l }))),
  ));

test('aggregate agrees with the textbook formulas', () => {
  const names = ['count', 'sum', 'mean', 'min', 'max', 'median', 'stddev', 'first', 'last', 'list'];
  const fields = Object.fromEntries(names.map((name) => [name, { [name]: 'n' }]));
  const total = (numbers) => numbers.reduce((a, b) => a + b, 0);
  return agrees({ aggregate: { by: 'k', fields } }, (rows) =>
    [...new Set(rows.map(({ k }) => k))].map((k) => {
      const list = rows.filter((row) => row.k === k).map(({ n }) => n);
      const sorted = list.filter((n) => n !== null).sort();
      const count = sorted.length;
      const mean = count ? total(sorted) / count : null;
      return {
        k,
        count,
        sum: total(sorted),
        mean,
        min: sorted[0] ?? null,
        max: sorted.at(-1) ?? null,
        median: count ? (sorted[(count - 1) >> 1] + sorted[count >> 1]) / 2 : null,
        stddev:
          count < 2 ? null : expect.closeTo(Math.sqrt(total(sorted.map((n) => (n - mean) ** 2)) / (count - 1)), 9),
        first: list[0],
        last: list.at(-1),
        list,
      };
    }),
  );
});
