import { Readable } from 'node:stream';
import type { Reply } from '../apis/call.ts';
import type { Endpoint } from '../apis/endpoint.ts';
import { replier } from '../apis/reply.ts';
import { formatNamed } from '../formats/formats.ts';
import type { Execute, JobContext, Report } from '../jobs/job.ts';
import type { Outcome } from '../pipeline/answer.ts';
import { Deadline } from '../pipeline/deadline.ts';
import { RunFailure } from '../pipeline/failure.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import { toRecords } from '../pipeline/render.ts';
import { Run } from '../pipeline/run.ts';
import type { Log } from '../pipeline/services.ts';
import { needsOf } from '../project/revision.ts';
import { unpack } from '../runtime/payload.ts';
import { scriptProcesses } from '../runtime/scripts.ts';
import { redact } from '../runtime/settings.ts';
import { parseState } from '../runtime/state.ts';
import type { Blobs } from '../store/blobs.ts';
import { folderBlobs } from '../store/folder-blobs.ts';
import type { JobResult, PendingJob } from '../store/store.ts';
import { DataError } from '../values/data-error.ts';
import { parseJson, STORED_DEPTH, toJson } from '../values/json.ts';
import type { Row } from '../values/value.ts';
import { EngineRevisions, type Prepared } from './engine-revisions.ts';
import { ask, type Effects, type Greeting } from './engine-talk.ts';
import { type Brief, briefOf } from './job-messages.ts';

/** A larger result goes to disk from the engine, not through the server's memory. */
const INLINE_RESULT = 256 * 1024;
/** The dispatcher keeps a job's time. */
const NO_TIMEOUT = 2 ** 31 - 1;
const interruptions = {
  cancelled: 'the job was cancelled',
  expired: 'the job ran out of time',
  shutdown: 'the server is stopping',
};

const repliers = new WeakMap<Endpoint, ReturnType<typeof replier>>();

/** How an engine runs a job. */
export function executor(greeting: Greeting): Execute {
  const revisions = new EngineRevisions(greeting);
  const blobs = folderBlobs(greeting.storeFolder);
  return (job, context) =>
    andThen(revisions.get(job.revision, context), (prepared) => {
      const name = `${job.repository}/${job.workspace}`;
      const { remembering } = needsOf(prepared.revision, name);
      const states = remembering.length > 0 ? recall(remembering, context) : undefined;
      return andThen(states, (recalled) =>
        andThen(briefOf(job, prepared.revision.inline.has(name), context), (brief) =>
          execute(job, context, prepared, recalled, blobs, brief),
        ),
      );
    });
}

async function recall(workspaces: readonly string[], context: JobContext): Promise<Map<string, Row>> {
  const states = workspaces.map(async (name) => [name, parseState(await ask(context, 'state', name))] as const);
  return new Map(await Promise.all(states));
}

function execute(
  job: PendingJob,
  context: JobContext,
  prepared: Prepared,
  states: Map<string, Row> | undefined,
  blobs: Blobs,
  brief: Brief | undefined,
): Maybe<Report> {
  const { revision, settings, services: shared, secrets } = prepared;
  const name = `${job.repository}/${job.workspace}`;
  const workspace = revision.workspaces.get(name) ?? revision.inline.get(name);
  if (!workspace) throw new Error(`revision ${revision.id} has no workspace ${job.repository}/${job.workspace}`);
  const log: Log = { write: (level, message) => context.log(level, redact(message, secrets)) };
  const { input, files, format } = unpack(brief ? null : job.payload, shared.files, blobs, shared.limits);
  const scripts = scriptProcesses(revision.root, { memory: context.memory, onUsage: (usage) => context.add(usage) });
  const services = { ...shared, log, files, scripts };
  const deadline = new Deadline(NO_TIMEOUT, context.charge);
  context.onInterrupt((why) =>
    deadline.stop(new DataError(why === 'expired' ? 'timeout' : 'failed', interruptions[why])),
  );
  // The server bound them, and stored them as an object.
  const params = parseJson(job.parameters, STORED_DEPTH) as Row;
  const isRequest = job.sourceType === 'dataVirtualization';
  const run = new Run({
    workspace,
    params,
    input: brief?.input ?? input,
    upstream: brief?.upstream,
    emitted: brief?.emitted,
    services,
    deadline,
    states,
    job: job.id,
    source: isRequest ? 'api' : job.sourceType,
  });
  const endpoint = isRequest
    ? revision.apis.get(job.sourceID ?? '')?.endpoints.find(({ key }) => key === job.description)
    : undefined;

  function toResult(outcome: Outcome): Maybe<JobResult | undefined> {
    if (!endpoint) return undefined;
    const toReply = repliers.get(endpoint) ?? replier(endpoint);
    repliers.set(endpoint, toReply);
    // `report` logs a failed run.
    const host = { services: outcome.ok ? services : shared, checkResponses: settings.server.checkResponses };
    return keep(toReply(outcome, format === undefined ? undefined : formatNamed(format), host), blobs);
  }

  function report(failure: RunFailure | undefined, count: number, result: JobResult | undefined): Report {
    const statusMessage = failure ? redact(failure.describe(), secrets) : 'The workspace ran to its end.';
    if (failure) log.write('error', [statusMessage, ...Object.values(failure.trace())].join('\n'));
    const remembered = !failure && states && [...states].map(([name, state]) => [name, toJson(state)]);
    let effects: Effects | undefined = remembered ? { states: Object.fromEntries(remembered) } : undefined;
    if (failure) effects = { error: { code: failure.code, message: statusMessage, step: failure.site?.step ?? null } };
    else if (brief?.emitted?.length) effects = { ...effects, emitted: brief.emitted };
    return {
      status: failure ? 'failure' : 'success',
      statusMessage,
      featureOutputCount: count,
      steps: JSON.stringify({ steps: run.counts(), failed: failure?.site?.step }),
      result,
      effects: effects && JSON.stringify(effects),
    };
  }

  function fail(error: unknown): Maybe<Report> {
    const failure = RunFailure.from(error);
    return andThen(toResult({ ok: false, failure }), (result) => report(failure, 0, result));
  }

  if (brief?.refusal) return fail(brief.refusal);
  return andThen(run.start(), (outcome) => {
    if (!outcome.ok) return fail(outcome.failure);
    const { content } = outcome.answer;
    if (!content || !('batches' in content)) {
      const count = !content ? 0 : 'rows' in content ? content.rows.length : toRecords(content.value).length;
      const result = toResult(outcome);
      return result instanceof Promise
        ? result.then((kept) => report(undefined, count, kept), fail)
        : report(undefined, count, result);
    }
    let count = 0;
    async function* counted(batches: AsyncIterable<Row[]>) {
      for await (const rows of batches) {
        count += rows.length;
        yield rows;
      }
    }
    const batches = Readable.from(counted(content.batches), { highWaterMark: 1 });
    const ended = endpoint
      ? toResult({ ok: true, answer: { ...outcome.answer, content: { batches } } })
      : batches.forEach(() => {});
    return Promise.resolve(ended)
      .then((result) => report(undefined, count, result ?? undefined), fail)
      .finally(() => content.batches.destroy());
  });
}

function keep({ status, headers, body }: Reply, blobs: Blobs): Maybe<JobResult> {
  if (body === null || (!(body instanceof Readable) && body.length <= INLINE_RESULT)) return { status, headers, body };
  return blobs
    .write(body instanceof Readable ? body : Readable.from([body]))
    .then((blob) => ({ status, headers, body: { blob } }));
}
