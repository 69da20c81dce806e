import type * as z from 'zod';
import type { Compiled } from '../expression/scope.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { Row } from '../values/value.ts';
import type { Workspace } from '../workspaces/link.ts';
import type { retrySpec } from './spec.ts';
import type { Source } from './trigger.ts';

export const SUCCESS = 'success';
export const FAILURE = 'failure';

export interface Trigger extends Source {
  name: string;
  kind: string;
  /** Its options as written. While this stays the same, so does its watch. */
  form: string;
}

export interface JobAction {
  name: string;
  /** The nodes whose messages it may read. */
  upstream: readonly string[];
  when: Compiled<boolean> | undefined;
  /** What it runs, or with `computed` the template. */
  workspace: Workspace;
  computed: Compiled<string> | undefined;
  isInline: boolean;
  arguments: ReadonlyMap<string, Compiled>;
  retry: z.output<typeof retrySpec> | undefined;
  queue: string | undefined;
}

export interface Merge {
  name: string;
  /** The actions whose successes it counts. */
  counts: ReadonlySet<string>;
  /** The actions, merges among them, that must have ended. */
  awaits: ReadonlySet<string>;
}

/** What a message on one port of one node sets off. */
export interface Outlet {
  actions: JobAction[];
  /** The merges that send one message for each of these. */
  merges: Merge[];
  /** A merge names it under `from`. */
  isMerged: boolean;
}

export interface Automation {
  name: string;
  file: string;
  description: string | undefined;
  triggers: ReadonlyMap<string, Trigger>;
  actions: ReadonlyMap<string, JobAction>;
  merges: ReadonlyMap<string, Merge>;
  /** What each action and merge reads, as `<node>.<port>`. */
  inputs: ReadonlyMap<string, readonly string[]>;
  /** By `<node>.<port>`. */
  outlets: ReadonlyMap<string, Outlet>;
}

/** What a run needs of the revision that it began on. */
export interface Edition {
  revision: string;
  automations: ReadonlyMap<string, Automation>;
  /** `server`, and the `vars` that hold no secret. */
  globals: Row;
  workspace(name: string): Workspace | undefined;
  locksOf(workspace: string): readonly string[];
  /** Waits, if need be, until the store has the revision. */
  keep(): Maybe<void>;
}

/** The field by which the server's log tells the lines of one automation from the rest. */
export const logFields = (automation: string) => ({ api: `automations/${automation}` });
