import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectStatus } from '../harness/answers.js';
import { millrace } from '../harness/millrace.js';
import { deployment, nodeRed } from '../harness/node-red.js';
import { startServer } from '../harness/server.js';
import { fixedAnswer, tab } from '../peers/node-red/flows.js';

const range = (length) => Array.from({ length }, (_, index) => index);
const endpoints = range(10);
const edited = { api: 25, endpoint: 0 };

const pathOf = (api, endpoint) => `/api/shop${api}/item${endpoint}`;
const answerOf = (api, endpoint, edit) => ({
  api,
  endpoint,
  edit: api === edited.api && endpoint === edited.endpoint ? edit : 0,
});

export const editedPath = pathOf(edited.api, edited.endpoint);

function writePaths(scratch, apis) {
  const file = join(scratch, `paths-${apis.length}.txt`);
  writeFileSync(file, apis.flatMap((api) => endpoints.map((endpoint) => pathOf(api, endpoint))).join('\n'));
  return file;
}

function apiFile(api, edit) {
  const entries = endpoints.map(
    (endpoint) => `  GET /item${endpoint}:
    summary: Item ${endpoint}
    respond:
      status: 200
      body: ${JSON.stringify(answerOf(api, endpoint, edit))}
`,
  );
  return `title: Shop ${api}\nsecurity: public\nendpoints:\n${entries.join('')}`;
}

/** A contender's `prepare(edit)` does the untimed work, and returns the function that makes that edit. */
export async function millraceContender(bench) {
  const apis = range(500);
  const project = join(bench.scratch, 'project');
  const fileOf = (api) => join(project, 'apis', `shop${api}.yaml`);
  mkdirSync(join(project, 'apis'), { recursive: true });
  for (const api of apis) writeFileSync(fileOf(api), apiFile(api, 0));
  return {
    ...(await startServer(millrace(bench, { project }))),
    pathsFile: writePaths(bench.scratch, apis),
    prepare(edit) {
      const text = apiFile(edited.api, edit);
      return async () => writeFileSync(fileOf(edited.api), text);
    },
  };
}

export async function nodeRedContender(bench, name, deploymentType) {
  const apis = range(50);
  const flows = (edit) =>
    apis.flatMap((api) =>
      tab(
        `shop${api}`,
        endpoints.flatMap((endpoint) => fixedAnswer(pathOf(api, endpoint), answerOf(api, endpoint, edit))),
      ),
    );
  const ready = pathOf(apis.at(-1), endpoints.at(-1));
  const server = await startServer(nodeRed(bench, { name, flows: flows(0), ready, deployable: true }));
  return {
    ...server,
    pathsFile: writePaths(bench.scratch, apis),
    prepare(edit) {
      const request = deployment(flows(edit), deploymentType);
      return () => expectStatus(server, request, 204);
    },
  };
}
