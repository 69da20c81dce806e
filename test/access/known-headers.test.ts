import { expect, test } from 'vitest';
import { KnownHeaders } from '../../src/access/known-headers.ts';

const identity = { user: { name: 'ana', roles: [] }, key: 'user:ana' };

test.each([
  [10_001, 10],
  [1001, 8000],
])('of %i headers of %i characters, the oldest is forgotten', (count, length) => {
  const known = new KnownHeaders();
  const header = (n: number) => String(n).padStart(length, 'x');
  for (let n = 0; n < count; n++) known.add(header(n), identity);
  expect([0, 1, count - 1].map((n) => known.get(header(n))?.identity)).toEqual([undefined, identity, identity]);
});
