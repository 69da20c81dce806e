import { text } from 'node:stream/consumers';
import { loadCore } from './machine.js';
import { inBench } from './paths.js';
import { launch } from './processes.js';
import { host } from './request.js';

/**
 * Sends `request` for `seconds`, or until `stop()`. With `pathsFile`, it goes to each path in that file in turn.
 * `summary()` waits for the end.
 */
export function startLoad(server, { method = 'GET', path = '/', headers = {}, body, pathsFile }, seconds) {
  const command = [
    ...['wrk', '-t1', '-c32', `-d${seconds}s`, '-s', inBench('harness/wrk.lua')],
    ...Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]),
    `http://${host}:${server.port}${path}`,
  ];
  const env = { BENCH_METHOD: method, BENCH_BODY: body, BENCH_PATHS_FILE: pathsFile };
  const wrk = launch(command, { core: loadCore(), env, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = Promise.all([text(wrk.stdout), text(wrk.stderr), wrk.exited]);
  return {
    // wrk reports on SIGINT only.
    stop: () => wrk.stop('SIGINT'),
    async summary() {
      const [output, errors, outcome] = await ended;
      if (outcome !== 0 || errors) throw new Error(`wrk failed against ${server.name} (${outcome}): ${errors}`);
      const summary = JSON.parse(output.trimEnd().split('\n').at(-1));
      if (summary.requests === 0) throw new Error(`${server.name} answered none of wrk's requests`);
      return summary;
    },
  };
}

export async function requestsPerSecond(server, request, seconds) {
  const { requests, microseconds, badStatuses, socketErrors } = await startLoad(server, request, seconds).summary();
  if (badStatuses + socketErrors > 0) {
    throw new Error(`${server.name} had ${badStatuses} error statuses and ${socketErrors} socket errors under load`);
  }
  return requests / (microseconds / 1e6);
}
