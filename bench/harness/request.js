import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';

export const host = '127.0.0.1';

/** Uses node:http, whose refused connections cost less than fetch's: start-up is timed by polling. */
export function send(port, { method = 'GET', path, headers, body }, { agent = false, timeoutMs = 10_000 } = {}) {
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(timeoutMs);
    httpRequest({ host, port, method, path, headers, agent, signal }, (response) => {
      text(response).then((answer) => resolve({ status: response.statusCode, text: answer }), reject);
    })
      .on('error', reject)
      .end(body);
  });
}

export function postJson(path, value, headers) {
  return {
    method: 'POST',
    path,
    headers: { 'Content-Type': 'application/json', ...headers },
    body: JSON.stringify(value),
  };
}
