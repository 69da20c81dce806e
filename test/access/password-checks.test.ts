import { beforeEach, expect, test, vi } from 'vitest';
import type * as Credentials from '../../src/access/credentials.ts';
import { MAX_PENDING } from '../../src/access/password-checks.ts';
import { basic, cheapHash, openGate } from './gate-fixture.ts';

const seen = vi.hoisted(() => ({ costs: [] as unknown[], running: 0, most: 0 }));

vi.mock('../../src/access/credentials.ts', async (original) => {
  const real = await original<typeof Credentials>();
  const verifyPassword: typeof real.verifyPassword = (password, hash) => {
    seen.costs.push(hash.cost);
    seen.most = Math.max(seen.most, ++seen.running);
    return real.verifyPassword(password, hash).finally(() => seen.running--);
  };
  return { ...real, verifyPassword };
});

beforeEach(() => {
  Object.assign(seen, { costs: [], most: 0 });
});

const users = { ana: { passwordHash: cheapHash('secret') } };

test('equal attempts share one check, which also outlasts an unrelated edit', async () => {
  const { who, update } = openGate(users);
  const answers = await Promise.all(Array.from({ length: 500 }, (_, n) => who(basic('ana', 'secret'), `at-${n}`)));
  update({ ...users, ben: {} });
  expect(new Set([...answers, await who(basic('ana', 'secret'))])).toEqual(new Set(['ana']));
  expect(seen.costs).toHaveLength(1);
});

test('an unknown user costs the same check as a wrong password', async () => {
  const { who } = openGate(users);
  await who(basic('ana', 'wrong'));
  await who(basic('nobody', 'wrong'));
  expect(seen.costs).toEqual([seen.costs[0], seen.costs[0]]);
});

test('a flood runs two checks at a time, is turned away past a bound, and leaves nothing behind', async () => {
  const { who } = openGate(users);
  const flood = Array.from({ length: MAX_PENDING + 5 }, (_, n) => who(basic(`name-${n}`, 'x'), `at-${n}`));
  expect((await Promise.all(flood)).filter((answer) => answer === 'unavailable')).toHaveLength(5);
  expect(seen.most).toBe(2);
  expect(await who(basic('ana', 'secret'))).toBe('ana');
});
