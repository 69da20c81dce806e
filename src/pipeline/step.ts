import type * as z from 'zod';
import type { Names } from '../expression/scope.ts';
import type { Cursor } from '../source/cursor.ts';
import type { DataError } from '../values/data-error.ts';
import type { SchemaSet } from '../values/schema.ts';
import type { Row, Value } from '../values/value.ts';
import type { RunFailure } from './failure.ts';
import type { Flow } from './flow.ts';
import type { Signature } from './parameters.ts';
import type { Run } from './run.ts';

/**
 * How much of a record nothing else can see, and a step may therefore change in place:
 * none of it, its own fields, or everything below it too.
 */
export type Ownership = 'shared' | 'record' | 'tree';

/** What a step may ask while its workspace is linked. A look-up that fails is reported at the cursor. */
export interface Linker {
  /** The step's options, as written. */
  at: Cursor;
  /** The names that an expression may use, without `row`. */
  names: Names;
  /** The same, with `row`. */
  rowNames: Names;
  workspace(at: Cursor): Signature | undefined;
  /** The schemas of the API with this namespace. */
  schemas(at: Cursor, namespace: string): SchemaSet | undefined;
  /** Checks that the connection at the cursor exists, and is of one of these types. An expression is left to the run. */
  connection(at: Cursor, types: readonly string[]): void;
  /** A file of the project, such as `resources/crm.yaml`, if the revision holds it. */
  file(path: string): Buffer | undefined;
  /** The top of the workspace's own file. */
  top: Cursor;
  /** Checks as much of a file's path as is literal. */
  path(at: Cursor, access: 'read' | 'write'): void;
}

export interface Port {
  send(row: Row): void;
}

/** Where a step's records go. `send` is the main port. What is sent moves on once the step has had its batch. */
export interface Output extends Port {
  /** The step's claim on the records it gets. */
  readonly owns: Ownership;
  /** Whether everything downstream has had enough, so that a step that makes records may stop. */
  readonly satisfied: boolean;
  port(name: string): Port;
  sendAll(rows: readonly Row[]): void;
  /** Sends the record to `rejected` (or `port`) with its error, or throws if nothing takes it there. */
  reject(row: Row, error: DataError, port?: string): void;
  /** Moves what was sent on now. A step that makes many records awaits this, which is its back-pressure. */
  flush(): Flow;
  /** Says that this step needs no more records. */
  close(): void;
  /** The error as a failure of the run at this step. */
  failure(error: unknown): RunFailure;
}

/** A step in one run. A `DataError` from `each` rejects that record; any other error fails the run. */
export type Operator = ({ each(row: Row): Flow } | { batch(rows: readonly Row[]): Flow }) & {
  /** Takes the records of `Plan.side`, with its index if it is a list. All of them arrive before the first main one. */
  side?(rows: readonly Row[], index: number): void;
  /** Called once, after the last record. */
  end?(): Flow;
  /** For a failure's message: where a record that this step just sent came from. `batch` is what it last got. */
  locate?(row: Row, batch: readonly Row[]): string | undefined;
};

/** A step with its options settled. */
export interface Plan {
  start(run: Run, out: Output): Operator;
  /** Ports that depend on the options. */
  ports?: readonly string[];
  /** Nothing leaves by its main port, so reading that is a mistake. */
  portsOnly?: boolean;
  /** A second input, written as `from` is. */
  side?: Cursor | readonly Cursor[];
  /** The claim that it passes on, given the one that it gets. The default, `shared`, is always safe. */
  gives?(owns: Ownership): Ownership;
  /** It cannot run in the serving process. */
  needsEngine?: boolean;
  /** The port of an automation's action on which its records become messages. */
  emits?: string;
  /** It must see every record, even when nothing downstream wants more. */
  effects?: boolean;
}

/** For `gives`: the step passes records on, and keeps no reference to them. */
export const asGiven = (owns: Ownership): Ownership => owns;
/** For `gives`: the step makes or copies records, but values inside them may be shared. */
export const ownRecord = (): Ownership => 'record';

/** Shown in the reference, and run by the tests. */
export interface Example {
  steps: string;
  input?: Row[];
  files?: Record<string, string>;
  /** The run's result, or the message that it fails with. */
  output?: Value;
  error?: string;
  /** What it needs that a bare project lacks, such as "a PostgreSQL connection". Such an example has a test of its own. */
  needs?: string;
}

export interface Step<Spec extends z.ZodType = z.ZodType> {
  name: string;
  summary: string;
  options: Spec;
  /** Each port besides the main one and `rejected`, with what leaves by it. */
  ports?: Readonly<Record<string, string>>;
  example: Example;
  link(options: z.output<Spec>, linker: Linker): Plan | undefined;
}

export function defineStep<Spec extends z.ZodType>(step: Step<Spec>): Step {
  return step;
}
