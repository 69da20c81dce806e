import * as z from 'zod';
import type { Names, Shape } from '../expression/scope.ts';
import type { Cursor } from '../source/cursor.ts';
import { readEntries, readSpec } from '../source/spec.ts';
import { unknown } from '../source/suggest.ts';
import { canonicalJson } from '../values/compare.ts';
import { isRow } from '../values/value.ts';
import { type Automation, FAILURE, type JobAction, type Outlet, SUCCESS, type Trigger } from './automation.ts';
import { Graph } from './graph.ts';
import { linkAction } from './link-action.ts';
import { automationSpec, triggerKeys } from './spec.ts';
import type { Surroundings } from './trigger.ts';
import { triggerKinds } from './triggers/list.ts';

const outline = automationSpec(z.unknown(), z.unknown());
const reserved = ['row', 'rows', 'params', 'vars', 'job', 'state', 'server', 'request', 'env', 'secrets'];
const mergeMessage: Names = { succeeded: 'any', failed: 'any', errors: 'any' };
const kindOf = (at: Cursor) => triggerKinds.find(({ name }) => at.keys().includes(name));

/** What it gives is whole only if it reports no error. */
export function linkAutomation(name: string, file: string, at: Cursor, around: Surroundings): Automation {
  const description = readEntries(outline, at)?.description;
  const written = { triggers: new Map(at.at('triggers').entries()), actions: new Map(at.at('actions').entries()) };
  for (const [node, entry] of [...written.triggers, ...written.actions]) {
    if (reserved.includes(node))
      entry.error(`"${node}" has another meaning in expressions; choose another name`, 'key');
  }
  for (const node of written.triggers.keys()) written.actions.get(node)?.error('a trigger has this name too', 'key');

  const triggers = new Map<string, Trigger>();
  for (const [node, entry] of written.triggers) {
    const trigger = linkTrigger(name, node, entry, around);
    if (trigger) triggers.set(node, trigger);
  }

  const isMerge = (node: string) => written.actions.get(node)?.at('merge').value !== undefined;
  function shapeOf(node: string, ports: ReadonlySet<string>): Shape {
    const trigger = written.triggers.get(node);
    if (trigger) return kindOf(trigger)?.message ?? 'any';
    if (isMerge(node)) return mergeMessage;
    if ([...ports].some((port) => port !== SUCCESS && port !== FAILURE)) return 'any';
    return ports.has(FAILURE) ? { job: 'any', error: 'any' } : { job: 'any' };
  }
  const graph = new Graph([...written.triggers.keys()], written.actions);
  const actions = new Map<string, JobAction>();
  for (const [node, entry] of written.actions) {
    const upstream = [...graph.inScope(node)].map(([earlier, ports]) => [earlier, shapeOf(earlier, ports)]);
    const action = linkAction({ automation: name, file, name: node }, entry, Object.fromEntries(upstream), around);
    if (action) actions.set(node, action);
  }

  function portsOf(node: string): string[] | undefined {
    if (written.triggers.has(node)) return [SUCCESS];
    const emits = isMerge(node) ? [] : actions.get(node)?.workspace.emits;
    return emits && [SUCCESS, FAILURE, ...emits];
  }
  const outlets = new Map<string, Outlet>();
  function outlet(key: string): Outlet {
    const found = outlets.get(key) ?? { actions: [], merges: [], isMerged: false };
    outlets.set(key, found);
    return found;
  }
  const inputs = new Map<string, string[]>();
  for (const [reader, edges] of graph.inputs) {
    const action = actions.get(reader);
    for (const { node, port, at: from } of edges) {
      const ports = portsOf(node);
      if (ports && !ports.includes(port)) from.error(unknown(`port of ${node}`, port, ports));
      const key = `${node}.${port}`;
      inputs.set(reader, [...(inputs.get(reader) ?? []), key]);
      if (action) outlet(key).actions.push(action);
      else outlet(key).isMerged = true;
    }
  }
  const merges = graph.merges();
  for (const { merge, outlets: keys } of merges) for (const key of keys) outlet(key).merges.push(merge);
  const byName = new Map(merges.map(({ merge }) => [merge.name, merge]));
  return { name, file, description, triggers, actions, merges: byName, inputs, outlets };
}

function linkTrigger(automation: string, name: string, at: Cursor, around: Surroundings): Trigger | undefined {
  const kinds = triggerKinds.map((kind) => kind.name);
  const kind = kindOf(at);
  const own = at.keys().filter((key) => !Object.hasOwn(triggerKeys, key));
  if (own.length === 0) at.error(`a trigger needs one of: ${kinds.join(', ')}`, 'key');
  for (const key of own.filter((other) => other !== kind?.name)) {
    const second = `a trigger has one kind, and this one is "${kind?.name}"; its options are indented below that`;
    at.at(key).error(kind ? second : unknown('trigger', key, kinds), 'key');
  }
  if (!kind) return undefined;
  const given = at.at(kind.name).holding(at.at(kind.name).value ?? {});
  const options = readSpec(kind.options, given);
  const source = options === undefined ? undefined : kind.link(options, given, around, `${automation}/${name}`);
  const form = `${kind.name} ${canonicalJson(isRow(given.value) ? given.value : null)}`;
  return source && { ...source, name, kind: kind.name, form };
}
