import * as z from 'zod';
import { logPlace } from '../api-log-reader.ts';
import { listApis, purgeCache, readLog, showApi } from '../operations/apis.ts';
import { defineCall, json, nothing } from './definition.ts';
import { valuesByName } from './job-shapes.ts';
import { listOf, pageOf, paging, time } from './shapes.ts';

const names = z.array(z.string()).optional();

const endpointShape = z.object({
  endpoint: z.string().describe('Its key, such as `GET /items/{code}`.'),
  method: z.string(),
  path: z.string(),
  summary: z.string().nullable(),
  status: z.enum(['manual', 'unassigned', 'needs-authoring', 'needs-updating', 'assigned']),
  workspace: z.string().nullable(),
  security: z.union([z.enum(['public', 'authenticated']), z.object({ roles: names, users: names })]),
  tags: z.array(z.string()),
  changed: time.nullable().describe('When it or its workspace last changed. Null in a list of APIs.'),
});

const apiShape = z
  .object({
    namespace: z.string(),
    title: z.string(),
    version: z.string(),
    owner: z.string().nullable(),
    file: z.string(),
    endpoints: z.array(endpointShape),
  })
  .meta({ id: 'Api' });

export const logShape = z.object({
  items: z.array(valuesByName).describe('Oldest first. Each has `time`, `level` and `message`.'),
  next: z.string().describe('Send it as `after` for the lines that follow.'),
});

const part = z.string().optional().describe('A part of it, in any letter case.');
const namespace = z.string();
export const logPaging = {
  limit: paging.limit,
  after: z.string().regex(logPlace).optional().describe('The `next` of an earlier answer. Default: the latest lines.'),
};

export const apiCalls = [
  defineCall('GET /apis', {
    id: 'listApis',
    summary: 'Lists APIs, with the status of each endpoint',
    role: listApis.role,
    input: { title: part, namespace: part, owner: part, ...paging },
    output: json(listOf(apiShape).extend({ unusedWorkspaces: z.array(z.string()) })),
    answer(context, input) {
      const { apis, unusedWorkspaces } = listApis(context, input);
      return { ...pageOf(apis, input), unusedWorkspaces };
    },
  }),
  defineCall('GET /apis/{namespace}', {
    id: 'getApi',
    summary: "Gives an API, with each endpoint's status and last change",
    role: showApi.role,
    input: { namespace },
    output: json(apiShape),
    answer: (context, input) => showApi(context, input.namespace),
  }),
  defineCall('DELETE /apis/{namespace}/cache', {
    id: 'purgeCache',
    summary: 'Forgets the cached answers of an API, or of one endpoint',
    role: purgeCache.role,
    input: { namespace, endpoint: z.string().optional().describe('Its key, such as `GET /items/{code}`.') },
    output: nothing,
    answer: (context, input) => purgeCache(context, input.namespace, input.endpoint),
  }),
  defineCall('GET /apis/{namespace}/log', {
    id: 'getApiLog',
    summary: "Gives an API's log",
    role: readLog.role,
    input: { namespace, ...logPaging },
    output: json(logShape),
    answer: (context, { namespace, ...page }) => readLog(context, { apis: [namespace], ...page }),
  }),
  defineCall('GET /logs', {
    id: 'getLog',
    summary: "Gives the log of several APIs as one, or the server's whole log",
    role: readLog.role,
    input: { api: z.array(z.string()).max(100).default([]).describe('A namespace. Repeat it for more.'), ...logPaging },
    output: json(logShape),
    answer: (context, { api, ...page }) => readLog(context, { apis: api, ...page }),
  }),
];
