import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { firstAdminToken } from '../../src/access/first-admin.ts';

function newStore(): string {
  const root = mkdtempSync(join(tmpdir(), 'millrace-admin-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  return join(root, '.flow');
}

test('the token is made once, in a file that only its owner can read', () => {
  const store = newStore();
  const first = firstAdminToken(store);
  expect(first).toMatchObject({ token: expect.stringMatching(/^mr_[\w-]{43}$/), created: true });
  expect(statSync(first.path).mode & 0o777).toBe(0o600);
  expect(firstAdminToken(store)).toEqual({ ...first, created: false });
  expect(readdirSync(store)).toEqual(['admin-token']);
});

test('a file that others could read is closed again', () => {
  const store = newStore();
  chmodSync(firstAdminToken(store).path, 0o644);
  expect(statSync(firstAdminToken(store).path).mode & 0o777).toBe(0o600);
});

test('an emptied file is an error that says what to do', () => {
  const store = newStore();
  writeFileSync(firstAdminToken(store).path, '\n');
  expect(() => firstAdminToken(store)).toThrow('delete it');
});
