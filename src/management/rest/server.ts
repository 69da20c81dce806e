import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import type { Reply } from '../../apis/call.ts';
import type { EngineState } from '../../jobs/job.ts';
import { listEngines, listQueues } from '../operations/jobs.ts';
import { scrape } from '../operations/metrics.ts';
import type { ServerState } from '../operations/operation.ts';
import { showRevision } from '../operations/revision.ts';
import { defineCall, json, jsonReply, noStore, raw } from './definition.ts';
import { listOf, pageOf, paging, time, timeOf } from './shapes.ts';

/** The first build of FME Flow for which its clients use V4 throughout. */
const BUILD = 26_018;
const platform = `${process.platform}-${process.arch}`;
const PROMETHEUS = 'text/plain; version=0.0.4; charset=utf-8';

export const version = {
  buildNumber: BUILD,
  // Clients find the number between the dashes, so the version's own are left out.
  buildString: `Millrace ${manifest.version.replaceAll('-', '.')} - Build ${BUILD} - ${platform}`,
  releaseYear: 2026,
  majorVersion: 1,
  minorVersion: 0,
  hotfixVersion: 0,
};

export const health = raw('application/json', z.object({ status: z.string(), message: z.string() }));
export const alive = () => jsonReply(200, { status: 'ok', message: 'the server is running' });

export function readiness(server: ServerState): Reply {
  const [status, message] = server.isReady()
    ? ['ok', 'the server is ready']
    : ['unavailable', 'the server is not ready'];
  return jsonReply(status === 'ok' ? 200 : 503, { status, message });
}

const engineShape = z
  .object({
    name: z.string(),
    hostname: z.string(),
    platform: z.string(),
    buildNumber: z.int(),
    type: z.literal('standard'),
    state: z.enum(['idle', 'running']),
    currentJobID: z.int().describe('One of its jobs, or -1.'),
    currentJobIDs: z.array(z.int()),
    assignedQueues: z.array(z.string()),
    registrationProperties: z.array(z.string()),
    concurrency: z.int(),
    restarts: z.int(),
    pid: z.int().nullable().describe('Null until its first job.'),
  })
  .meta({ id: 'Engine' });

function toEngine(engine: EngineState): z.output<typeof engineShape> {
  const { name, jobs, concurrency, restarts } = engine;
  return {
    name,
    hostname: engine.host,
    platform,
    buildNumber: BUILD,
    type: 'standard',
    state: jobs.length === 0 ? 'idle' : 'running',
    currentJobID: jobs[0] ?? -1,
    currentJobIDs: jobs,
    assignedQueues: engine.queues,
    registrationProperties: [...engine.properties],
    concurrency,
    restarts,
    pid: engine.pid ?? null,
  };
}

const queueShape = z
  .object({
    name: z.string(),
    priority: z.int(),
    repositories: z.array(z.string()).readonly(),
    engines: z.array(z.string()),
    queued: z.int(),
    running: z.int(),
    oldest: time.nullable().describe('When the job that has waited longest was queued.'),
    ended: z.object({ success: z.int(), failure: z.int(), cancelled: z.int() }).describe('Since the server started.'),
  })
  .meta({ id: 'Queue' });

const problemShape = z.object({
  file: z.string(),
  line: z.int(),
  column: z.int(),
  severity: z.enum(['error', 'warning']),
  message: z.string(),
  source: z.string().describe('The text of the line.'),
});

const revisionShape = z.object({
  id: z.string().describe('A hash of the files that are running.'),
  commit: z.string().nullable().describe("The commit that the project's checkout is on."),
  appliedAt: time.nullable(),
  problems: z.array(problemShape).describe('Those of the files on disk. With an error, they are not what is running.'),
});

export const serverCalls = [
  defineCall('GET /healthcheck/liveness', {
    id: 'checkLiveness',
    summary: 'Says that the server is running',
    role: 'public',
    output: health,
    answer: alive,
  }),
  defineCall('GET /healthcheck/readiness', {
    id: 'checkReadiness',
    summary: 'Says whether the server is ready for traffic, with 200 or 503',
    role: 'public',
    output: health,
    answer: ({ server }) => readiness(server),
  }),
  defineCall('GET /engines', {
    id: 'listEngines',
    summary: 'Lists the engines',
    role: listEngines.role,
    input: paging,
    output: json(listOf(engineShape)),
    answer: (context, page) => pageOf(listEngines(context).map(toEngine), page),
  }),
  defineCall('GET /queues', {
    id: 'listQueues',
    summary: 'Lists the queues, with their depth',
    role: listQueues.role,
    input: paging,
    output: json(listOf(queueShape)),
    answer(context, page) {
      const queues = listQueues(context).map((queue) => ({ ...queue, oldest: timeOf(queue.oldest) }));
      return pageOf(queues, page);
    },
  }),
  defineCall('GET /revision', {
    id: 'getRevision',
    summary: 'Gives the revision that is running, and the problems of the files on disk',
    role: showRevision.role,
    output: json(revisionShape),
    answer(context) {
      const revision = showRevision(context);
      return { ...revision, appliedAt: timeOf(revision.appliedAt) };
    },
  }),
];

/** These stand outside both versions of the API. */
export const rootCalls = [
  defineCall('GET /fmeinfo/version', {
    id: 'getVersion',
    summary: "Gives the version by which FME's clients choose their calls",
    role: 'viewer',
    output: json(z.unknown()),
    answer: () => version,
  }),
  defineCall('GET /metrics', {
    id: 'getMetrics',
    summary: 'Gives metrics for Prometheus',
    role: scrape.role,
    output: raw(PROMETHEUS),
    answer: (context) => ({ status: 200, headers: { 'content-type': PROMETHEUS, ...noStore }, body: scrape(context) }),
  }),
];
