import { DataError } from '../values/data-error.ts';
import { copyRow, isRow, type Row } from '../values/value.ts';
import { RunFailure } from './failure.ts';
import { andThen, BATCH, type Flow, inOrder } from './flow.ts';
import { type Edge, type GraphNode, MAIN, REJECTED } from './graph.ts';
import type { Run } from './run.ts';
import type { Operator, Output, Ownership, Port } from './step.ts';

/** How many records reached a step, and left by each of its ports. */
export type StepCounts = { step: string; received: number; ports: Record<string, number> };

class Outlet implements Port {
  rows: Row[] = [];
  sent = 0;
  readonly edges: readonly Edge[];

  constructor(edges: readonly Edge[]) {
    this.edges = edges;
  }

  send(row: Row): void {
    this.sent++;
    if (this.edges.length > 0) this.rows.push(row);
  }
}

/** Stands for every port that nothing reads, in a run whose records nobody counts. */
const UNREAD = new Outlet([]);
const NO_ROWS: readonly Row[] = [];

/** One step in one run: feeds its operator, and carries what that sends to the steps that read it. */
export class Station implements Output {
  readonly owns: Ownership;
  readonly #node: GraphNode;
  readonly #run: Run;
  readonly #outlets: Outlet[];
  readonly #main: Outlet;
  readonly #operator: Operator;
  #openInputs: number;
  #openSides: number;
  /** Main batches that wait for the side input to end. */
  #held: (readonly Row[])[] | undefined;
  #batch = NO_ROWS;
  #received = 0;
  #closed = false;

  constructor(node: GraphNode, run: Run) {
    this.#node = node;
    this.#run = run;
    this.owns = node.owns;
    this.#outlets = node.ports.map(({ edges }) => (edges.length > 0 || run.request.job ? new Outlet(edges) : UNREAD));
    this.#main = this.#outlet(MAIN);
    this.#openInputs = node.inputs;
    this.#openSides = node.sideInputs;
    try {
      this.#operator = node.plan.start(run, this);
    } catch (error) {
      throw this.failure(error);
    }
  }

  send(row: Row): void {
    this.#main.send(row);
  }

  sendAll(rows: readonly Row[]): void {
    for (const row of rows) this.#main.send(row);
  }

  port(name: string): Outlet {
    return this.#outlet(this.#node.ports.findIndex((port) => port.name === name));
  }

  reject(row: Row, error: DataError, port?: string): void {
    const outlet = port === undefined ? this.#outlet(REJECTED) : this.port(port);
    const { code, message, disclosure } = error;
    if (!outlet.edges.some(({ codes }) => !codes || codes.includes(code))) throw this.failure(error, row);
    const fields = disclosure?.errors && { fields: disclosure.errors.map((bad) => ({ ...bad })) };
    const rejected = copyRow(row);
    rejected.error = { code, message, step: this.#node.name, ...fields };
    outlet.send(rejected);
  }

  flush(): Flow {
    for (const outlet of this.#outlets) {
      const { rows, edges } = outlet;
      if (rows.length === 0) continue;
      outlet.rows = [];
      const pending = this.#run.deliver(rows, edges);
      if (pending) return pending.then(() => this.flush());
    }
  }

  close(): void {
    this.#closed = true;
  }

  get satisfied(): boolean {
    if (this.#node.plan.effects || this.#outlets.every(({ edges }) => edges.length === 0)) return false;
    return this.#outlets.every(({ edges }) => edges.every((edge) => !edge.side && this.#run.station(edge).#isDone()));
  }

  failure(error: unknown, row?: Row): RunFailure {
    if (error instanceof RunFailure) return error;
    const index = row ? this.#batch.indexOf(row) : -1;
    const origin = row && this.#run.locate(row);
    const count = index < 0 ? undefined : `record ${this.#received + index + 1}`;
    const place = count && origin ? `${count} (${origin})` : (count ?? origin);
    return new RunFailure(error, { step: this.#node.name, position: this.#node.at.position(), place });
  }

  counts(): StepCounts {
    const ports = this.#node.ports.map(({ name }, index) => [name || 'main', this.#outlet(index).sent]);
    return { step: this.#node.name, received: this.#received + this.#batch.length, ports: Object.fromEntries(ports) };
  }

  locate(row: Row): string | undefined {
    return this.#operator.locate?.(row, this.#batch);
  }

  receive(batch: readonly Row[], { side, codes }: Edge): Flow {
    const rows = codes ? batch.filter(({ error }) => isRow(error) && codes.includes(String(error.code))) : batch;
    if (this.#closed || rows.length === 0) return;
    if (side) return this.#guard(() => this.#operator.side?.(rows, side.index));
    if (this.#openSides > 0) {
      this.#held ??= [];
      this.#held.push(rows);
      return;
    }
    return this.#work(rows);
  }

  /** Says that no more records come over this edge. After the last one, the step ends, and tells its readers. */
  finish({ side }: Edge): Flow {
    const held = side && --this.#openSides === 0 ? this.#held : undefined;
    if (!held) return this.#endIfLast();
    this.#held = undefined;
    return andThen(
      inOrder(held, (rows) => this.#work(rows)),
      () => this.#endIfLast(),
    );
  }

  #endIfLast(): Flow {
    if (--this.#openInputs > 0) return;
    const operator = this.#operator;
    const ended =
      operator.end &&
      andThen(
        this.#guard(() => operator.end?.()),
        () => this.flush(),
      );
    return ended ? ended.then(() => this.#run.finish(this.#node.edges)) : this.#run.finish(this.#node.edges);
  }

  #work(rows: readonly Row[]): Flow {
    this.#received += this.#batch.length;
    this.#batch = rows;
    const turn = this.#run.deadline.count(rows.length);
    return turn ? turn.then(() => this.#feed(rows, 0)) : this.#feed(rows, 0);
  }

  #feed(rows: readonly Row[], from: number): Flow {
    const operator = this.#operator;
    if ('batch' in operator) {
      return andThen(
        this.#guard(() => operator.batch(rows)),
        () => this.flush(),
      );
    }
    for (let index = from; index < rows.length; index++) {
      // The index is in range.
      const row = rows[index] as Row;
      let pending: Promise<void> | undefined;
      try {
        pending = operator.each(row)?.catch((error) => this.#refuse(row, error));
      } catch (error) {
        this.#refuse(row, error);
      }
      if (this.#main.rows.length > BATCH) pending = andThen(pending, () => this.flush()) ?? undefined;
      if (pending) return pending.then(() => this.#run.deadline.checkpoint()).then(() => this.#feed(rows, index + 1));
    }
    return this.flush();
  }

  #refuse(row: Row, error: unknown): void {
    if (!(error instanceof DataError)) throw this.failure(error, row);
    this.reject(row, error);
  }

  #guard(work: () => Flow): Flow {
    try {
      return work()?.catch((error) => Promise.reject(this.failure(error)));
    } catch (error) {
      throw this.failure(error);
    }
  }

  #isDone(): boolean {
    this.#closed ||= this.satisfied;
    return this.#closed;
  }

  #outlet(index: number): Outlet {
    const outlet = this.#outlets[index];
    if (!outlet) throw new Error(`step "${this.#node.name}" uses a port that it does not declare`);
    return outlet;
  }
}
