import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemCode } from '../values/data-error.ts';
import { makeToken } from './credentials.ts';

const OWNER_ONLY = 0o600;

/** The token of a project that has no admin. Servers that start together all get the same one. */
export function firstAdminToken(folder: string): { token: string; path: string; created: boolean } {
  const path = join(folder, 'admin-token');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const created = !existsSync(path) && createWhole(path, `${makeToken()}\n`);
  // A copy or a restore may have opened it up.
  if (statSync(path).mode & 0o077) chmodSync(path, OWNER_ONLY);
  const token = readFileSync(path, 'utf8').trim();
  if (!token) throw new Error(`${path} is empty; delete it to have a new admin token made`);
  return { token, path, created };
}

/** False if somebody else was first. A link, unlike a rename, never replaces a file. */
function createWhole(path: string, text: string): boolean {
  const draft = `${path}.${randomUUID()}`;
  const options = { flag: 'wx', mode: OWNER_ONLY, flush: true };
  try {
    writeFileSync(draft, text, options);
    try {
      linkSync(draft, path);
    } catch {
      // Some shared volumes have no links. If the file exists, this fails as the link did.
      writeFileSync(path, text, options);
    }
    return true;
  } catch (error) {
    if (systemCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
