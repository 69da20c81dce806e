import { createHmac } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** How the server's own engines and commands reach it. The secret is made at each start, and opens nothing after it. */
export interface SelfAccess {
  url: string;
  secret: string;
}

const noteIn = (storeFolder: string) => join(storeFolder, 'server.json');

export function selfToken({ secret }: Pick<SelfAccess, 'secret'>, role: string): string {
  return createHmac('sha256', secret).update(role).digest('base64url');
}

/** Leaves a note in the store for commands on this machine, if it can. Gives the function that takes it away. */
export function announce(storeFolder: string, access: SelfAccess): () => void {
  try {
    writeFileSync(noteIn(storeFolder), JSON.stringify({ ...access, pid: process.pid }), { mode: 0o600 });
    return () => rmSync(noteIn(storeFolder), { force: true });
  } catch {
    return () => {};
  }
}

/** The server that runs on this store, if one does. */
export function localServer(storeFolder: string): (SelfAccess & { token(role: string): string }) | undefined {
  try {
    const { url, secret, pid } = JSON.parse(readFileSync(noteIn(storeFolder), 'utf8'));
    // Signal 0 only asks whether the process exists.
    process.kill(pid, 0);
    return { url, secret, token: (role) => selfToken({ secret }, role) };
  } catch {
    return undefined;
  }
}
