import * as z from 'zod';
import { delay, size } from './units.ts';

const count = z.int().positive();

export const limitsSpec = z.strictObject({
  body: size.prefault('32MB').describe('A request body that is held in memory, such as JSON.'),
  upload: size.prefault('2GB').describe('A request body that is streamed, such as a CSV table or a file.'),
  record: size.prefault('128MB').describe('One record of a file.'),
  decompressed: size.prefault('4GB').describe('What a compressed file may unpack to.'),
  nesting: count.max(1000).default(256).describe('Levels of lists and objects in JSON and YAML.'),
  yamlFile: size.prefault('16MB').describe('One YAML file.'),
  yamlAliases: count.default(10_000).describe('Aliases in one YAML file.'),
  yamlNodes: count.default(1_000_000).describe('Values in one YAML file, once its aliases are expanded.'),
  callDepth: count.max(200).default(32).describe('Workspaces that call one another.'),
  pages: count.default(100_000).describe('Pages that `http` follows for one record.'),
  queuedJobs: count.default(1_000_000).describe('Jobs that wait for an engine.'),
  messages: count.default(100_000).describe('Messages that one job emits.'),
  triggerHops: count.default(100).describe('Runs of automations that set one another off through `job` triggers.'),
  jobLog: size.prefault('10MB').describe('The log of one job.'),
  runs: count.default(1024).describe('Runs that answer requests at one time.'),
  cache: size.prefault('256MB').describe('The response cache. One answer may take an eighth of it.'),
  stalledClient: delay.prefault('60s').describe('A client that neither sends its request nor reads its answer.'),
  idleUpstream: delay.prefault('60s').describe('A service or database that sends nothing.'),
  job: delay.prefault('24h').describe('A run with no `timeout` of its own, such as `millrace run`.'),
});

/** Sizes are in bytes, durations in milliseconds. */
export type Limits = z.output<typeof limitsSpec>;

export const defaultLimits: Limits = limitsSpec.parse({});
