import * as z from 'zod';
import type { Names } from '../expression/scope.ts';
import { compileCondition, compileText, hasExpression } from '../expression/template.ts';
import { compileArguments, isRequired } from '../pipeline/parameters.ts';
import type { Cursor } from '../source/cursor.ts';
import { readEntries } from '../source/spec.ts';
import { isRow } from '../values/value.ts';
import { linkWorkspace } from '../workspaces/link.ts';
import { declareWorkspace } from '../workspaces/spec.ts';
import type { JobAction } from './automation.ts';
import { actionSpec } from './spec.ts';
import type { Surroundings } from './trigger.ts';

const outline = actionSpec(z.unknown());
/** The keys that each kind of action has no use for. */
const misplaced = { run: [], steps: ['template', 'with'], merge: ['template', 'with', 'when', 'retry', 'queue'] };

/** `upstream` has the messages in scope. Gives nothing for a merge, which the graph knows all about. */
export function linkAction(
  { automation, file, name }: { automation: string; file: string; name: string },
  at: Cursor,
  upstream: Names,
  around: Surroundings,
): JobAction | undefined {
  const spec = readEntries(outline, at);
  const has = (key: string) => at.at(key).value !== undefined;
  const [kind, second] = (['run', 'steps', 'merge'] as const).filter(has);
  if (!kind) return at.error('an action needs "run", "steps" or "merge"', 'key');
  if (second) at.at(second).error(`an action does one thing, and this one has "${kind}"`, 'key');
  for (const key of misplaced[kind].filter(has)) at.at(key).error(`"${key}" does not go with "${kind}"`, 'key');
  if (kind === 'merge') return undefined;

  around.queue(at.at('queue'));
  const names = { ...upstream, vars: openVars(around), server: { url: 'any' } } as const;
  const common = {
    name,
    upstream: Object.keys(upstream),
    when: spec?.when === undefined ? undefined : compileCondition(at.at('when'), names),
    retry: spec?.retry,
    queue: spec?.queue,
  };
  if (kind === 'steps') {
    if (!spec?.steps) return undefined;
    const top = at.holding({ steps: at.at('steps').value });
    const declaration = declareWorkspace(`automations/${automation}:${name}`, file, top);
    const workspace = linkWorkspace(declaration, top, { ...around, names: { ...upstream, ...around.names } });
    return workspace && { ...common, workspace, computed: undefined, isInline: true, arguments: new Map() };
  }

  const isComputed = hasExpression(at.at('run').value);
  if (isComputed && !has('template')) at.at('run').error('a computed "run" needs a "template" to be checked against');
  if (!isComputed && has('template')) at.at('template').error('only a computed "run" has a template', 'key');
  const named = at.at(isComputed ? 'template' : 'run');
  const signature = typeof named.value === 'string' ? around.workspace(named) : undefined;
  const given = compileArguments(at.at('with'), signature, names);
  for (const [parameter, declared] of signature?.parameters ?? []) {
    if (isRequired(declared) && !given.has(parameter))
      named.error(`${signature?.name} requires the parameter "${parameter}"; set it under "with"`);
  }
  const computed = isComputed ? compileText(at.at('run'), names) : undefined;
  const workspace = signature && around.linked(signature.name);
  return workspace && { ...common, workspace, computed, isInline: false, arguments: given };
}

/** Parameters are stored, so no secret may reach one. */
function openVars({ names: { vars }, secretVars }: Surroundings): Names | 'any' {
  if (!isRow(vars)) return 'any';
  return Object.fromEntries(Object.keys(vars).flatMap((name) => (secretVars.includes(name) ? [] : [[name, 'any']])));
}
