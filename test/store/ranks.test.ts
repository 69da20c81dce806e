import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutOf } from '../../src/store/ranks.ts';

test('a cut has the ends that sorting would give it, however many keys are equal', () => {
  const keys = fc.array(fc.oneof(fc.integer({ min: -5, max: 9 }), fc.constant(Infinity)), {
    minLength: 1,
    maxLength: 80,
  });
  const property = fc.property(keys, fc.nat(), fc.nat(), (all, from, size) => {
    const start = from % all.length;
    const end = start + 1 + (size % (all.length - start));
    const sorted = Float64Array.from(all).sort();
    const [first = 0, last = 0] = [sorted[start], sorted[end - 1]];
    const ties = { skipped: start - sorted.indexOf(first), closing: end - sorted.indexOf(last) };
    expect(cutOf(Float64Array.from(all), start, end)).toEqual({ first, last, ...ties });
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});
