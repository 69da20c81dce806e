import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Connection, ConnectionKind } from '../connections/connection.ts';
import type { Names, Scope } from '../expression/scope.ts';
import { DataError } from '../values/data-error.ts';
import { formatInstant } from '../values/time.ts';
import type { Row } from '../values/value.ts';
import { type Answer, type Bid, chooseAnswer, dropAnswer, type Head, noContent, type Outcome } from './answer.ts';
import { abandoned, type Deadline } from './deadline.ts';
import { RunFailure } from './failure.ts';
import type { Staged } from './files.ts';
import { andThen, BATCH, type Flow, inBatches, inOrder, type Maybe } from './flow.ts';
import type { Edge } from './graph.ts';
import type { Runnable, Services } from './services.ts';
import { Station, type StepCounts } from './station.ts';
import { untilStopped } from './until-stopped.ts';

/** The run takes these records for its own, and may change them. */
export type Input = Row[] | AsyncIterable<Row[]>;

/** The messages of a run, in order. Each record is JSON. */
export type Emitted = [port: string, record: string][];

export interface RunRequest {
  workspace: Runnable;
  /** Already bound to the workspace's parameters. */
  params: Row;
  /** With none at all, the run starts from one empty record. */
  input: Input | undefined;
  services: Services;
  deadline: Deadline;
  /** What started it, such as `api` or `command`. */
  source: string;
  /** The job that it is, if it is one. */
  job?: number | undefined;
  /** What each workspace that has `state` has remembered so far. A run that succeeds updates it. */
  states?: Map<string, Row> | undefined;
  /** How many bytes of an answer to hold before streaming it, if not the usual. */
  hold?: number | undefined;
  /** In an automation: the messages that inline steps read by name, and where `emit` puts its own. */
  upstream?: Row | undefined;
  emitted?: Emitted | undefined;
  /** The run whose `call` step this is. */
  parent?: Run;
}

/** What expressions in a workspace may use, besides `params`, `vars` and `row`. */
export const runNames: Names = {
  job: { id: 'any', repository: 'any', workspace: 'any', source: 'any', timeStarted: 'any' },
  server: { url: 'any' },
};

class RunScope implements Scope {
  readonly $clock: () => number;
  readonly params: Row;
  readonly vars: Row;
  readonly server: Row;
  readonly #run: Run;
  /** In `respond`. */
  rows: readonly Row[] | undefined;

  constructor(run: Run, { params, services, upstream }: RunRequest) {
    this.#run = run;
    this.$clock = services.clock;
    this.params = params;
    this.vars = services.vars;
    this.server = services.server;
    if (upstream) Object.assign(this, upstream);
  }

  get job(): Row {
    return this.#run.job;
  }

  get state(): Row {
    const { workspace, states } = this.#run.request;
    return { ...workspace.state, ...states?.get(workspace.name) };
  }
}

/** One run of one workspace. */
export class Run {
  readonly request: RunRequest;
  readonly services: Services;
  readonly deadline: Deadline;
  readonly scope: RunScope;
  readonly depth: number;
  readonly bids: Bid[] = [];
  readonly #started: number;
  #stations: Station[] = [];
  #job: Row | undefined;
  #staged: Map<string, Staged> | undefined;
  #cleanups: (() => void)[] | undefined;
  #input: readonly Row[] = [];
  #inputOffset = 0;
  #aborted = false;
  #stream: PassThrough | undefined;
  #early: Answer | undefined;
  #resolve: ((outcome: Outcome) => void) | undefined;

  constructor(request: RunRequest) {
    this.request = request;
    this.services = request.services;
    this.deadline = request.deadline;
    this.depth = request.parent ? request.parent.depth + 1 : 0;
    this.#started = request.services.clock();
    this.scope = new RunScope(this, request);
  }

  /** Never throws. The outcome of a large answer comes before the run ends, with the rest to be read from it. */
  start(): Maybe<Outcome> {
    let work: Maybe<Answer>;
    try {
      this.#stations = this.request.workspace.graph.nodes.map((node) => new Station(node, this));
      work = andThen(this.#feed(), () => this.#conclude());
    } catch (error) {
      if (!this.#staged && !this.#cleanups) return { ok: false, failure: RunFailure.from(error) };
      work = Promise.reject(error);
    }
    if (!(work instanceof Promise)) return { ok: true, answer: work };
    const pending = work;
    return new Promise((resolve) => {
      this.#resolve = resolve;
      if (this.#early) resolve({ ok: true, answer: this.#early });
      if (!this.request.parent) this.deadline.watch((failure) => this.#fail(failure));
      pending.then(
        (answer) => (this.#stream ? this.#stream.end() : resolve({ ok: true, answer })),
        (error) => this.#abort(error),
      );
    });
  }

  get job(): Row {
    const { job, workspace, source } = this.request;
    const [repository = '', ...name] = workspace.name.split('/');
    this.#job ??= {
      id: job ?? null,
      repository,
      workspace: name.join('/'),
      source,
      timeStarted: formatInstant(this.#started),
    };
    return this.#job;
  }

  /** In the order of the steps. */
  counts(): StepCounts[] {
    return this.#stations.map((station) => station.counts());
  }

  /** A connection of one of these kinds, which stays open until the run ends. */
  connection<Live extends Connection>(name: string, kinds: readonly ConnectionKind<Live>[]): Live {
    const { connection, release } = this.services.connect(name, kinds);
    this.onEnd(release);
    return connection;
  }

  station(edge: Edge): Station {
    // The graph's edges lead only to its own nodes.
    return this.#stations[edge.to] as Station;
  }

  deliver(rows: readonly Row[], edges: readonly Edge[]): Flow {
    const only = edges.length === 1 && rows.length <= BATCH ? edges[0] : undefined;
    if (only) return this.station(only).receive(rows, only);
    return inBatches(rows, (batch) => inOrder(edges, (edge) => this.station(edge).receive(batch, edge)));
  }

  finish(edges: readonly Edge[]): Flow {
    const only = edges.length === 1 ? edges[0] : undefined;
    return only ? this.station(only).finish(only) : inOrder(edges, (edge) => this.station(edge).finish(edge));
  }

  /** Where a record came from, if a step can still tell. */
  locate(row: Row): string | undefined {
    const index = this.request.input ? this.#input.indexOf(row) : -1;
    if (index >= 0) return `record ${this.#inputOffset + index + 1} of the input`;
    return this.#stations.map((station) => station.locate(row)).find(Boolean);
  }

  /** Holds an effect on `target` until the outermost run succeeds. A second one would undo the first. */
  stage(target: string, staged: Staged): void {
    // A called run that streams its answer may end after its caller has failed.
    if (this.#aborted) {
      void staged.discard();
      throw abandoned();
    }
    if (this.isStaged(target)) {
      void staged.discard();
      throw new DataError('conflict', `this run already writes ${target}; list both sources under one step's "from"`);
    }
    this.#staged ??= new Map();
    this.#staged.set(target, staged);
  }

  /** Whether this run, or one that called it, holds an effect on `target`. */
  isStaged(target: string): boolean {
    return Boolean(this.#staged?.has(target) || this.request.parent?.isStaged(target));
  }

  /** Called when the run has ended, either way. */
  onEnd(cleanup: () => void): void {
    this.#cleanups ??= [];
    this.#cleanups.push(cleanup);
  }

  /** Answers now. Gives the function that sends each batch of the answer, and waits while its reader is behind. */
  stream(head: Head): (rows: readonly Row[]) => Flow {
    const stream = new PassThrough({ objectMode: true, highWaterMark: 1 });
    const gone = new Promise<void>((resolve) => stream.once('close', resolve));
    // Its reader meets the error when it reads, even if it starts late.
    stream.on('error', () => {});
    this.#stream = stream;
    this.#early = { ...head, content: { batches: stream } };
    this.#resolve?.({ ok: true, answer: this.#early });
    if (!this.request.parent) void gone.then(() => stream.writableEnded || this.deadline.stop(abandoned()));
    const left = new AbortController();
    void gone.then(() => left.abort());
    return (rows) => {
      if (stream.write(rows)) return;
      const drained = once(stream, 'drain', { signal: left.signal }).then(
        () => {},
        () => Promise.reject(new RunFailure(abandoned())),
      );
      return this.request.parent ? drained : this.deadline.excuse(drained);
    };
  }

  #feed(): Flow {
    const { input = [{}], workspace } = this.request;
    const edges = workspace.graph.input;
    if (!Array.isArray(input)) return this.#feedStream(input, edges);
    this.#input = input;
    // One branch runs to its end before the next starts, so a join has its side input before its main one.
    return inOrder(edges, (edge) => {
      const station = this.station(edge);
      const fed = inBatches(input, (batch) => station.receive(batch, edge));
      return andThen(fed, () => station.finish(edge));
    });
  }

  async #feedStream(input: AsyncIterable<Row[]>, edges: readonly Edge[]): Promise<void> {
    for await (const rows of untilStopped(input, this.deadline.signal)) {
      this.#inputOffset += this.#input.length;
      this.#input = rows;
      await this.deliver(rows, edges);
    }
    await this.finish(edges);
  }

  #conclude(): Maybe<Answer> {
    const { parent } = this.request;
    if (!parent) this.deadline.release();
    const answer = this.#stream ? noContent : chooseAnswer(this.bids);
    if (this.#staged) return this.#commit(this.#staged, answer);
    this.#cleanUp();
    return answer;
  }

  async #commit(effects: Map<string, Staged>, answer: Answer): Promise<Answer> {
    const { parent } = this.request;
    try {
      // A transaction may yet be refused, and a rename hardly is, so it goes first.
      const rank = (target: string) => (target.startsWith('transaction ') ? 0 : 1);
      for (const [target, staged] of [...effects].sort(([a], [b]) => rank(a) - rank(b))) {
        effects.delete(target);
        if (parent) parent.stage(target, staged);
        else await staged.commit();
      }
    } catch (error) {
      dropAnswer(answer);
      throw error;
    }
    this.#cleanUp();
    return answer;
  }

  async #abort(error: unknown): Promise<void> {
    const failure = RunFailure.from(error);
    this.#aborted = true;
    await Promise.all([...(this.#staged?.values() ?? [])].map((staged) => staged.discard()));
    this.#cleanUp();
    this.#fail(failure);
    if (!this.request.parent) this.deadline.stop(abandoned());
  }

  #cleanUp(): void {
    if (this.#cleanups) for (const cleanup of this.#cleanups.splice(0)) cleanup();
  }

  #fail(failure: RunFailure): void {
    this.#stream?.destroy(failure);
    this.#resolve?.({ ok: false, failure });
  }
}
