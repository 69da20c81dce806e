import { isDeepStrictEqual } from 'node:util';
import { send } from './request.js';

export async function expectStatus(server, request, status) {
  const answer = await send(server.port, request);
  if (answer.status !== status) {
    throw new Error(`${server.name} answered ${request.path} with ${answer.status}, not ${status}: ${answer.text}`);
  }
  return answer.text;
}

export async function expectSameAnswers(servers, request) {
  const answers = await Promise.all(servers.map((server) => expectStatus(server, request, 200)));
  const odd = answers.findIndex((answer) => !isDeepStrictEqual(JSON.parse(answer), JSON.parse(answers[0])));
  if (odd === -1) return;
  const shown = [0, odd].map((index) => `${servers[index].name}: ${answers[index]}`);
  throw new Error(`the answers to ${request.path} differ\n${shown.join('\n')}`);
}
