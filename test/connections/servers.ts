import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSocketServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { runWorkspace } from '../harness.ts';

/** Runs a workspace, given as its steps or whole, in a project that has these connections. JSON is YAML too. */
export function runWith(connections, workspace, { limits, folders, files, ...options } = {}) {
  const config = JSON.stringify({ connections, limits, folders });
  const yaml =
    typeof workspace === 'string'
      ? workspace
      : JSON.stringify(Array.isArray(workspace) ? { steps: workspace } : workspace);
  return runWorkspace(yaml, { files: { 'flow.config.yaml': config, ...files }, ...options });
}

/** Steps that answer with the code of each record that the step `id` rejected. */
export const codesOf = (id) => [
  { from: `${id}.rejected`, set: { code: '${{ row.error.code }}' } },
  { select: ['code'] },
];

/** What `answer` returns is sent as JSON, or as a bare status if it is a number. It may use the response instead. */
export async function webService(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { searchParams, pathname: path } = new URL(incoming.url, 'http://localhost');
    const { method, url, headers } = incoming;
    const request = { method, url, path, headers, query: Object.fromEntries(searchParams), isClosed: false };
    response.on('close', () => (request.isClosed = true));
    request.body = await text(incoming);
    const reply = await answer(request, response, requests.push(request));
    if (typeof reply === 'number') response.writeHead(reply).end();
    else if (reply !== undefined && reply !== response) {
      response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A port that does this to each socket. By default it says nothing. */
export async function portThat(treat = () => {}) {
  const sockets = [];
  const server = createSocketServer((socket) => {
    sockets.push(socket.on('error', () => {}).resume());
    treat(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return server.address().port;
}

/** Refuses every recipient named `nobody`. With a password, it takes mail only from those who know it. */
export async function mailServer({ password, tls } = {}) {
  const mails = [];
  const server = new SMTPServer({
    authOptional: !password,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    disabledCommands: tls ? [] : ['STARTTLS'],
    ...tls,
    closeTimeout: 1,
    onAuth: (given, _, done) =>
      given.password === password ? done(null, { user: given.username }) : done(new Error('no')),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody') ? new Error(`no ${address}`) : null),
    async onData(stream, { envelope }, done) {
      const source = (await text(stream)).replaceAll('=\r\n', '');
      const [head] = source.split('\r\n\r\n');
      mails.push({ from: envelope.mailFrom.address, to: envelope.rcptTo.map(({ address }) => address), head, source });
      done();
    },
  }).on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  return { url: `smtp://127.0.0.1:${server.server.address().port}`, mails };
}
