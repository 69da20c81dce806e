import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { hashPassword, hashToken, makeToken } from '../access/credentials.ts';
import { Failure, type Globals, print, tell } from './command.ts';

export async function token(options: Globals & { password?: boolean }): Promise<void> {
  const secret = options.password ? await readPassword() : makeToken();
  const result = options.password
    ? { passwordHash: await hashPassword(secret) }
    : { token: secret, tokenHash: hashToken(secret) };
  if (options.json) return print(JSON.stringify(result));
  for (const [name, value] of Object.entries(result)) print(`${name}: ${value}`);
  if (options.password) tell('Put this line under the user in flow.config.yaml.');
  else tell('Give the token to its caller, and put the tokenHash line under the user in flow.config.yaml.');
}

async function readPassword(): Promise<string> {
  const password = process.stdin.isTTY ? await ask() : (await text(process.stdin)).replace(/\r?\n$/, '');
  if (password === '') throw new Failure('the password is empty', { exitCode: 2 });
  return password;
}

async function ask(): Promise<string> {
  process.stderr.write('Password: ');
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: unseen, terminal: true });
  return terminal
    .question('')
    .catch(() => '')
    .finally(() => {
      terminal.close();
      tell('');
    });
}
