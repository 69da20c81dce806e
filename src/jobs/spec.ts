import { availableParallelism } from 'node:os';
import * as z from 'zod';
import { condition, identifier } from '../pipeline/specs.ts';
import type { Cursor } from '../source/cursor.ts';
import { unknown } from '../source/suggest.ts';
import { size } from '../values/units.ts';
import { chooseEngines } from './engine-rule.ts';

/** The queue that always exists, and takes the repositories that no other lists. */
export const defaultQueue = 'Default';

const names = z.array(z.string().min(1));

const engineSpec = z.strictObject({
  properties: names.default([]).describe("Labels of your own, for a queue's `match` to choose the engine by."),
  concurrency: z.int().min(1).max(10_000).default(32).describe('How many jobs it runs at once.'),
  memory: size
    .refine((bytes) => bytes >= 128 * 2 ** 20, 'must be at least 128MB')
    .optional()
    .describe("The most memory that its process may hold; past it, the process is killed. Default: Node's heap limit."),
});
export type EngineSpec = z.output<typeof engineSpec>;

function standardEngines(count: number): Record<string, EngineSpec> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`engine${index + 1}`, engineSpec.parse({})]));
}

export const enginesSpec = z
  .record(identifier, engineSpec)
  .optional()
  .transform((engines) => engines ?? standardEngines(Math.max(1, availableParallelism() - 1)))
  .describe('The processes that run jobs, by name. Default: one for each spare core, and at least one.');
export type EnginesSpec = z.output<typeof enginesSpec>;

export const engineRuleSpec = z
  .strictObject({
    names: names.min(1).optional().describe('The engines, by name.'),
    match: condition.optional().describe('A condition over `engine.name` and `engine.properties`.'),
  })
  .refine(({ names, match }) => (names === undefined) !== (match === undefined), 'give either `names` or `match`');

const queueSpec = z.strictObject({
  priority: z.int().min(1).max(10).default(5).describe('From 1 to 10. An engine takes jobs of priority 10 first.'),
  repositories: names.default([]).describe('The repositories whose jobs come here, unless they name another queue.'),
  engines: engineRuleSpec.optional().describe('The engines that run its jobs. Default: all.'),
});
export type QueueSpec = z.output<typeof queueSpec>;

export const queuesSpec = z
  .record(identifier, queueSpec)
  .optional()
  .transform((queues): Record<string, QueueSpec> => ({ [defaultQueue]: queueSpec.parse({}), ...queues }))
  .describe(`Where jobs wait, by name. \`${defaultQueue}\` always exists, and takes every other repository.`);
export type QueuesSpec = z.output<typeof queuesSpec>;

const texts = (at: Cursor) => at.items().flatMap(({ value }) => (typeof value === 'string' ? [value] : []));

/** What the specs cannot see, since it lies between entries. `at` is the top of `flow.config.yaml`. */
export function checkJobsConfig(at: Cursor): void {
  const declared = at.at('engines');
  // Only the first standard engine exists on every machine.
  const engines = declared.value
    ? Object.fromEntries(declared.entries().map(([name, one]) => [name, { properties: texts(one.at('properties')) }]))
    : standardEngines(1);
  const engineNames = Object.keys(engines);
  if (engineNames.length === 0) declared.warn('there is no engine, so jobs would wait for ever', 'key');

  const owners = new Map<unknown, string>();
  for (const [name, queue] of at.at('queues').entries()) {
    for (const repository of queue.at('repositories').items()) {
      const owner = owners.get(repository.value) ?? name;
      owners.set(repository.value, owner);
      if (owner !== name) repository.error(`the repository "${repository.value}" is already in the queue "${owner}"`);
    }
    const rule = queue.at('engines');
    for (const engine of rule.at('names').items()) {
      if (typeof engine.value !== 'string' || engineNames.includes(engine.value)) continue;
      engine.error(unknown('engine', engine.value, engineNames));
    }
    if (rule.at('match').value !== undefined && chooseEngines(rule, engines)?.length === 0) {
      rule.at('match').warn(`no engine serves the queue "${name}", so its jobs would wait for ever`);
    }
  }
}
