import { expect, test } from 'vitest';
import { makeToken } from '../../src/access/credentials.ts';
import { GUESSES_BY_ADDRESS, GUESSES_BY_NAME, PERIOD } from '../../src/access/throttle.ts';
import { basic, cheapHash, openGate } from './gate-fixture.ts';

const token = makeToken();
const password = 'a password of well over twenty characters';
const users = { ana: { token, passwordHash: cheapHash(password) }, ben: { token: 'short' } };

async function throttledGate(before?: (gate: ReturnType<typeof openGate>) => Promise<unknown>) {
  const gate = openGate(users);
  await before?.(gate);
  for (let n = 0; n < GUESSES_BY_ADDRESS; n++) expect(await gate.who(`Bearer guess-${n}`)).toBe('invalid');
  return gate;
}

test('a throttled address gets the same answer for right and wrong guessable credentials', async () => {
  const { identify } = await throttledGate(async ({ who }) => {
    await who('Bearer short', 'elsewhere');
    await who(basic('ana', password), 'elsewhere');
  });
  const headers = ['Bearer short', 'Bearer shore', basic('ben', 'short'), basic('ana', password), `Bearer ${token}x`];
  for (const header of headers) {
    expect(identify(header)).toEqual({ user: null, reason: 'throttled', retryAfter: PERIOD / 1000 });
  }
});

test('long tokens and other addresses still sign in', async () => {
  const { who } = await throttledGate();
  expect([await who(`Bearer ${token}`), await who(basic('ana', token))]).toEqual(['ana', 'ana']);
  expect(await who('Bearer short', 'elsewhere')).toBe('ben');
});

test('an address keeps what it had signed in with, across a reload, until that is revoked', async () => {
  const { who, update } = await throttledGate(({ who }) => who(basic('ana', password)));
  update({ ...users, cy: {} });
  expect([await who(basic('ana', password)), await who('Bearer short')]).toEqual(['ana', 'throttled']);
  update({});
  expect(await who(basic('ana', password))).toBe('invalid');
});

test('the throttle lifts when its period ends, however often the caller knocked', async () => {
  const { who, pass } = await throttledGate();
  pass(PERIOD - 1);
  expect(await who('Bearer another')).toBe('throttled');
  pass(1);
  expect([await who('Bearer another'), await who('Bearer short')]).toEqual(['invalid', 'ben']);
});

test('a stale credential is one guess, however often it is sent', async () => {
  const { who } = openGate(users);
  for (let n = 0; n < 2 * GUESSES_BY_NAME; n++) {
    expect([await who('Bearer stale'), await who(basic('ana', 'stale'))]).toEqual(['invalid', 'invalid']);
  }
});

test('signing in between guesses earns no more of them', async () => {
  const { who } = openGate(users);
  for (let n = 0; n < GUESSES_BY_ADDRESS; n++) await Promise.all([who(`Bearer guess-${n}`), who('Bearer short')]);
  expect(await who('Bearer another')).toBe('throttled');
});

test.each(['ana', 'nobody'])('guesses at the name %s from many addresses throttle that name only', async (name) => {
  const { who } = openGate(users);
  await who(basic('ana', password));
  for (let n = 0; n < GUESSES_BY_NAME; n++) expect(await who(basic(name, `guess-${n}`), `at-${n}`)).toBe('invalid');
  expect(await who(basic(name, password), 'new')).toBe('throttled');
  expect([await who(basic('ana', password)), await who(basic('ben', 'short'), 'new')]).toEqual(['ana', 'ben']);
});

test('guesses sent all at once get no more answers than guesses sent in turn', async () => {
  const { who } = openGate(users);
  const guesses = Array.from({ length: 100 }, (_, n) => basic('ana', n === 99 ? password : `guess-${n}`));
  const answers = await Promise.all(guesses.map((header) => who(header)));
  expect(answers.filter((answer) => answer !== 'throttled')).toEqual(Array(GUESSES_BY_ADDRESS).fill('invalid'));
});

test('many users who sign in at once from one address are not taken for a guesser', async () => {
  const names = Array.from({ length: 3 * GUESSES_BY_ADDRESS }, (_, n) => `user-${n}`);
  const { who } = openGate(Object.fromEntries(names.map((name) => [name, { passwordHash: cheapHash(name) }])));
  expect(await Promise.all(names.map((name) => who(basic(name, name))))).toEqual(names);
});

test('the log names the address once, and nothing that was sent', async () => {
  const { who, logged } = await throttledGate();
  await who('Bearer guess-more');
  expect(logged).toEqual([expect.stringContaining('"address":"home"')]);
  expect(logged.join()).not.toContain('guess-');
});
