import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RateLimits } from '../../src/access/rate-limits.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a caller gets its requests, however many come at once, and more when the period ends', async () => {
  const limits = new RateLimits();
  const take = () => limits.take('shop', { requests: 2, per: 60_000 }, 'ana');
  expect(await Promise.all([take(), take(), take()])).toEqual([
    { allowed: true, remaining: 1, retryAfter: 60 },
    { allowed: true, remaining: 0, retryAfter: 60 },
    { allowed: false, remaining: 0, retryAfter: 60 },
  ]);
  vi.advanceTimersByTime(59_999);
  expect(await take()).toEqual({ allowed: false, remaining: 0, retryAfter: 1 });
  vi.advanceTimersByTime(1);
  expect(await take()).toMatchObject({ allowed: true, remaining: 1 });
});

test('each caller, scope and limit has its own count', async () => {
  const limits = new RateLimits();
  const allowed = async (scope: string, per: number, caller: string) =>
    (await limits.take(scope, { requests: 1, per }, caller)).allowed;
  expect(await allowed('shop', 250, 'ana')).toBe(true);
  expect(await allowed('shop', 250, 'ben')).toBe(true);
  expect(await allowed('bank', 250, 'ana')).toBe(true);
  expect(await allowed('shop', 500, 'ana')).toBe(true);
  expect(await allowed('shop', 250, 'ana')).toBe(false);
  vi.advanceTimersByTime(250);
  expect(await allowed('shop', 250, 'ana')).toBe(true);
});

test('idle limiters and callers are forgotten, but no count within its period', async () => {
  const limits = new RateLimits();
  const daily = () => limits.take('daily', { requests: 1, per: 86_400_000 }, 'ana');
  await daily();
  for (let n = 0; n < 100; n++) await limits.take(`scope-${n}`, { requests: 1, per: 1000 }, 'ana');
  vi.advanceTimersByTime(3_600_000);
  expect((await daily()).allowed).toBe(false);
  expect([limits.size, vi.getTimerCount()]).toEqual([1, 1]);
});
