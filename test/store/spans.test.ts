import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Place, spansOfPage } from '../../src/store/spans.ts';

test('the spans near a page give the same page as all of them', () => {
  const times = fc.array(fc.array(fc.nat(8), { minLength: 1, maxLength: 5 }), { maxLength: 8 });
  const sorted = (rows: Place[]) => rows.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const property = fc.property(times, fc.nat(4), fc.nat(25), fc.nat(6), (groups, drift, offset, limit) => {
    const spans = groups.map((group, at) => {
      const rows = sorted(group.map((time, index): Place => [time + at * drift, at * 10 + index]));
      return { rows, count: rows.length, first: rows[0] as Place, last: rows.at(-1) as Place };
    });
    const page = (of: typeof spans, from: number) => sorted(of.flatMap((span) => span.rows)).slice(from, from + limit);
    const found = spansOfPage(spans, offset, limit);
    expect(page(found.near, found.offset)).toEqual(page(spans, offset));
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});
