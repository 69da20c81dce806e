import { execFile, execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
import { createSecureContext, TLSSocket } from 'node:tls';
import { expect, test } from 'vitest';
import { command, makeProject } from '../harness.ts';
import { mailServer, portThat } from './servers.ts';

const USER = 'a-user-to-look-for';
const ask = { sql: { connection: 'it', query: 'select 1' } };
const mail = { email: { connection: 'it', from: 'a@example.com', to: 'b@example.com', subject: 'Hi', text: 'Hi' } };

function certificateFor(host) {
  const folder = makeProject();
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test';
  execFileSync('openssl', [...args.split(' '), '-addext', `subjectAltName=DNS:${host}`], {
    cwd: folder.root,
    stdio: 'ignore',
  });
  return { key: folder.read('key'), cert: folder.read('cert'), path: folder.path('cert') };
}

/** Runs the built command, since Node reads the certificates that it trusts only at its start. */
function run(it, step, trusted?, limits = {}) {
  const project = makeProject({
    'flow.config.yaml': JSON.stringify({ connections: { it }, limits }),
    'workspaces/t/main.yaml': JSON.stringify({ steps: [step] }),
  });
  const env = { ...process.env, KEY: 'secret', NODE_EXTRA_CA_CERTS: trusted?.path };
  return new Promise((resolve) =>
    execFile(
      process.execPath,
      [command, '-C', project.root, 'run', 't/main'],
      { env, timeout: 25_000 },
      (error, _, said) => resolve({ status: error ? error.code : 0, said }),
    ),
  );
}

function mysqlGreeting(offersTls) {
  const flags = Buffer.from([0xff, offersTls ? 0xff : 0xf7, 45, 2, 0, 0xff, 0x01, 21]);
  const text = (part) => Buffer.from(part, 'latin1');
  const rest = text(`${'\0'.repeat(10)}123456789012\0mysql_native_password\0`);
  const body = Buffer.concat([text('\n8.0.0\0\x01\0\0\x0012345678\0'), flags, rest]);
  return Buffer.concat([Buffer.from([body.length, 0, 0, 0]), body]);
}

/** Speaks just enough to start TLS, or to decline without a certificate, and notes whether a user signs in. */
async function database(type, certificate?) {
  const heard = { user: false };
  function hear(socket, bytes) {
    heard.user ||= bytes.includes(USER);
    if (heard.user) socket.destroy();
    return heard.user;
  }
  const listen = (socket) => socket.on('error', () => {}).on('data', (bytes) => hear(socket, bytes));
  const port = await portThat((socket) => {
    if (type === 'mysql') socket.write(mysqlGreeting(Boolean(certificate)));
    socket.once('data', (bytes) => {
      if (hear(socket, bytes)) return;
      if (type === 'postgres') socket.write(certificate ? 'S' : 'N');
      if (!certificate) return listen(socket);
      socket.pause();
      if (type === 'mysql' && bytes.length > 36) socket.unshift(bytes.subarray(36));
      listen(new TLSSocket(socket, { isServer: true, secureContext: createSecureContext(certificate) }));
    });
  });
  return { heard, at: (query) => ({ type, url: `${type}://${USER}@localhost:${port}/db?${query}` }) };
}

test.each([
  ['postgres', 'sslmode=require'],
  ['mysql', 'sslmode=require'],
  ['mysql', 'ssl-mode=REQUIRED'],
  ['mysql', 'ssl={}'],
])(
  '%s with %s signs in only to a trusted certificate of that host',
  async (type, query) => {
    const [own, other] = ['localhost', 'other.example'].map(certificateFor);
    async function meet(shown, trusted) {
      const { heard, at } = await database(type, shown);
      const { said } = await run(at(query), ask, trusted);
      expect(said).not.toMatch(/warning/i);
      return heard.user || said;
    }
    expect(await Promise.all([meet(own, own), meet(own, other), meet(other, other), meet(undefined, own)])).toEqual([
      true,
      expect.stringContaining('certificate'),
      expect.stringContaining('certificate'),
      expect.stringContaining('does not offer TLS'),
    ]);
  },
  60_000,
);

test('https sends nothing to a certificate that is not trusted', async () => {
  const certificate = certificateFor('localhost');
  let requests = 0;
  const server = createServer(certificate, (_, response) => response.end(String(++requests)));
  const port = await portThat((socket) => server.emit('connection', socket.pause()));
  const call = (trusted?) =>
    run({ type: 'http', url: `https://localhost:${port}` }, { http: { connection: 'it', url: '/' } }, trusted);
  expect([(await call()).said, requests]).toEqual([expect.stringContaining('certificate is not trusted'), 0]);
  expect([(await call(certificate)).status, requests]).toEqual([0, 1]);
}, 60_000);

test.each(['smtps', 'smtp'])(
  '%s with TLS sends mail only to a trusted certificate',
  async (scheme) => {
    const certificate = certificateFor('localhost');
    const { url, mails } = await mailServer({
      password: 'secret',
      tls: { ...certificate, secure: scheme === 'smtps' },
    });
    const it = {
      type: 'smtp',
      url: `${scheme}://localhost:${new URL(url).port}`,
      user: USER,
      password: '${{ secrets.KEY }}',
      tls: true,
    };
    expect([(await run(it, mail)).said, mails]).toEqual([expect.stringContaining('certificate'), []]);
    expect([(await run(it, mail, certificate)).status, mails.length]).toEqual([0, 1]);
  },
  60_000,
);

test('a mail server that does not offer STARTTLS gets no mail in plain text', async () => {
  const { url, mails } = await mailServer();
  expect([(await run({ type: 'smtp', url, tls: true }, mail)).said, mails]).toEqual([
    expect.stringContaining('could not start TLS'),
    [],
  ]);
}, 60_000);

const keys = { bucket: 'b', accessKey: 'a', secretKey: '${{ secrets.KEY }}' };

test.each([
  ['http', 'http', { http: { connection: 'it', url: '/' } }, {}, ''],
  ['http', 'https', { http: { connection: 'it', url: '/' } }, {}, ''],
  ['s3', 'http', { read: 'it/a.csv' }, keys, ''],
  ['s3', 'https', { write: 'it/a.csv' }, keys, ''],
  ['postgres', 'postgres', ask, {}, ''],
  ['mysql', 'mysql', ask, {}, ''],
  ['smtp', 'smtps', mail, {}, ''],
  ['smtp', 'smtp', mail, {}, '220 ready\r\n'],
])(
  '`run` ends though its %s server over %s neither answers nor hangs up',
  async (type, scheme, step, more, greeting) => {
    const port = await portThat((socket) => Object.assign(socket, { allowHalfOpen: true }).write(greeting));
    const it = { type, url: `${scheme}://127.0.0.1:${port}`, ...more };
    expect(await run(it, step, undefined, { idleUpstream: '300ms' })).toEqual({
      status: 1,
      said: expect.stringMatching(/sent nothing|TIME_?D?OUT|did not answer|within/),
    });
  },
  60_000,
);
