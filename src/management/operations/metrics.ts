import type { EngineState, QueueState } from '../../jobs/job.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { durationBounds, type RequestCounts } from '../request-metrics.ts';
import { type Context, operation } from './operation.ts';

type Labels = Record<string, string | number>;
/** `suffix` follows the family's name, as `_bucket` does. */
type Sample = [labels: Labels, value: number, suffix?: string];

function family(name: string, type: 'counter' | 'gauge' | 'histogram', help: string, samples: Sample[]): string {
  const lines = samples.map(([labels, value, suffix = '']) => `${name}${suffix}${labelText(labels)} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}

function labelText(labels: Labels): string {
  const escaped = (value: string) => value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
  const pairs = Object.entries(labels).map(([name, value]) => `${name}="${escaped(String(value))}"`);
  return pairs.length === 0 ? '' : `{${pairs.join(',')}}`;
}

const gauge = (name: string, help: string, value: number) => family(name, 'gauge', help, [[{}, value]]);

function durations({ api, endpoint, durations, milliseconds }: RequestCounts): Sample[] {
  let count = 0;
  const buckets = durationBounds.map((bound, index): Sample => {
    count += durations[index] ?? 0;
    return [{ api, endpoint, le: bound === Infinity ? '+Inf' : bound / 1000 }, count, '_bucket'];
  });
  return [...buckets, [{ api, endpoint }, milliseconds / 1000, '_sum'], [{ api, endpoint }, count, '_count']];
}

function requestFamilies(all: RequestCounts[]): string[] {
  const answered = all.flatMap(({ api, endpoint, statuses }) =>
    [...statuses].map(([status, { count }]): Sample => [{ api, endpoint, status }, count]),
  );
  const cached = (kind: 'hits' | 'misses') =>
    all
      .filter(({ hits, misses }) => hits + misses > 0)
      .map((one): Sample => [{ api: one.api, endpoint: one.endpoint }, one[kind]]);
  return [
    family('millrace_requests_total', 'counter', 'Requests that were answered.', answered),
    family('millrace_request_duration_seconds', 'histogram', 'The time to answer a request.', all.flatMap(durations)),
    family('millrace_cache_hits_total', 'counter', 'Answers that came from the cache.', cached('hits')),
    family('millrace_cache_misses_total', 'counter', 'Answers that the cache did not have.', cached('misses')),
  ];
}

function queueFamilies(queues: QueueState[]): string[] {
  const each = (name: string, help: string, read: (queue: QueueState) => number) =>
    family(
      name,
      'gauge',
      help,
      queues.map((queue) => [{ queue: queue.name }, read(queue)]),
    );
  const waited = ({ oldest }: QueueState) => (oldest === undefined ? 0 : Math.max(0, Date.now() - oldest) / 1000);
  const ended = queues.flatMap(({ name, ended }) =>
    Object.entries(ended).map(([status, count]): Sample => [{ queue: name, status }, count]),
  );
  return [
    each('millrace_jobs_queued', 'Jobs that wait for an engine.', ({ queued }) => queued),
    each('millrace_jobs_running', 'Jobs that are running.', ({ running }) => running),
    each('millrace_queue_wait_seconds', 'How long the oldest queued job has waited.', waited),
    each('millrace_queue_engines', 'Engines that serve the queue.', ({ engines }) => engines.length),
    family('millrace_jobs_ended_total', 'counter', 'Jobs that have ended.', ended),
  ];
}

function engineFamilies(engines: EngineState[]): string[] {
  const each = (read: (engine: EngineState) => number) =>
    engines.map((engine): Sample => [{ engine: engine.name }, read(engine)]);
  const [up, jobs] = [each(({ pid }) => Number(pid !== undefined)), each(({ jobs }) => jobs.length)];
  const [slots, restarts] = [each(({ concurrency }) => concurrency), each(({ restarts }) => restarts)];
  return [
    family('millrace_engine_started', 'gauge', 'Whether the engine has a process. It starts with its first job.', up),
    family('millrace_engine_jobs', 'gauge', 'Jobs that the engine is running.', jobs),
    family('millrace_engine_concurrency', 'gauge', 'Jobs that the engine may run at once.', slots),
    family('millrace_engine_restarts_total', 'counter', 'Times that the engine was started again.', restarts),
  ];
}

function automationFamilies({ revision, conductor }: Runtime): string[] {
  const all = [...revision.automations.keys()].map((automation) => ({
    automation,
    ...(conductor.runs.counts.get(automation) ?? { success: 0, failure: 0, unhandled: 0 }),
  }));
  const ended = all.flatMap(({ automation, success, failure }) =>
    Object.entries({ success, failure }).map(([status, count]): Sample => [{ automation, status }, count]),
  );
  const unhandled = all.map(({ automation, unhandled }): Sample => [{ automation }, unhandled]);
  return all.length === 0
    ? []
    : [
        family('millrace_automation_runs_total', 'counter', 'Runs of automations that have ended.', ended),
        family(
          'millrace_automation_unhandled_failures_total',
          'counter',
          'Failed jobs that no action took up.',
          unhandled,
        ),
      ];
}

function processFamilies(): string[] {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  const active = performance.eventLoopUtilization().active / 1000;
  return [
    family('process_cpu_seconds_total', 'counter', 'CPU time, without that of engines.', [[{}, (user + system) / 1e6]]),
    gauge('process_resident_memory_bytes', 'Resident memory, without that of engines.', rss),
    gauge('process_start_time_seconds', 'When the server started.', Math.round(performance.timeOrigin / 1000)),
    gauge('nodejs_heap_size_used_bytes', 'The JavaScript heap in use.', heapUsed),
    family('nodejs_eventloop_active_seconds_total', 'counter', 'Time that the event loop was busy.', [[{}, active]]),
  ];
}

/** In Prometheus's text format. It needs no store, so it goes on while the store is away. */
export const scrape = operation('viewer', ({ runtime, server }: Context) => {
  const { revision, appliedAt, runs, work } = runtime;
  server.metrics.retain(revision.apis.values());
  const problems = ['error', 'warning'].map(
    (severity): Sample => [{ severity }, server.problems().filter((problem) => problem.severity === severity).length],
  );
  return [
    ...requestFamilies(server.metrics.counts()),
    gauge('millrace_runs_active', 'Runs that are answering requests.', runs.active),
    gauge('millrace_ready', 'Whether the server is ready for traffic.', Number(server.isReady())),
    family('millrace_revision_info', 'gauge', 'The revision that is running.', [[{ revision: revision.id }, 1]]),
    gauge('millrace_revision_applied_timestamp_seconds', 'When it was applied.', appliedAt / 1000),
    family(
      'millrace_problems',
      'gauge',
      "Problems in the project's files. An error keeps them from applying.",
      problems,
    ),
    ...queueFamilies(work.jobs.queues()),
    ...engineFamilies(work.jobs.engines()),
    ...automationFamilies(runtime),
    ...processFamilies(),
  ].join('');
});
