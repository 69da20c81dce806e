import { randomBytes, scryptSync } from 'node:crypto';
import type * as z from 'zod';
import { Gate, type GateSettings } from '../../src/access/gate.ts';
import { userSpec } from '../../src/access/spec.ts';
import type { Log } from '../../src/pipeline/services.ts';

type Users = Record<string, z.input<typeof userSpec>>;

/** A gate with a clock that the test moves, and a log that it can read. */
export function openGate(users: Users = {}, rest: Omit<GateSettings, 'users'> = {}) {
  const logged: string[] = [];
  const log: Log = { write: (...line) => logged.push(JSON.stringify(line)) };
  let now = Date.now();
  const gate = new Gate(log, () => now);
  const update = (users: Users, rest: Omit<GateSettings, 'users'> = {}) => {
    const parsed = Object.entries(users).map(([name, user]) => [name, userSpec.parse(user)]);
    gate.update({ users: Object.fromEntries(parsed), ...rest });
  };
  update(users, rest);
  const identify = (header: string | undefined, address = 'home') => gate.identify(header, { address: () => address });
  return {
    logged,
    update,
    identify,
    /** The user's name, or the reason for refusal. */
    async who(header: string | undefined, address?: string): Promise<string> {
      const identity = await identify(header, address);
      return identity.user ? identity.user.name : identity.reason;
    },
    pass(milliseconds: number): void {
      now += milliseconds;
    },
  };
}

export function basic(name: string, secret: string): string {
  return `Basic ${Buffer.from(`${name}:${secret}`).toString('base64')}`;
}

/** A real hash at a low cost, for tests that check many passwords. */
export function cheapHash(password: string): string {
  const salt = randomBytes(16);
  const key = scryptSync(password, salt, 32, { N: 16, r: 8, p: 1 });
  return `scrypt.4.8.1.${salt.toString('base64url')}.${key.toString('base64url')}`;
}
