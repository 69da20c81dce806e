import type { Names } from '../expression/scope.ts';
import { compileTemplate } from '../expression/template.ts';
import type { Outcome } from '../pipeline/answer.ts';
import { abandoned, Deadline } from '../pipeline/deadline.ts';
import { RunFailure } from '../pipeline/failure.ts';
import type { Maybe } from '../pipeline/flow.ts';
import { bindParameters, compileArguments, isRequired } from '../pipeline/parameters.ts';
import { compileHead } from '../pipeline/response.ts';
import { Run } from '../pipeline/run.ts';
import type { Services } from '../pipeline/services.ts';
import { uses } from '../pipeline/specs.ts';
import type { Cursor } from '../source/cursor.ts';
import { suggest } from '../source/suggest.ts';
import { DataError } from '../values/data-error.ts';
import { copyValue, getField, type Row, setField } from '../values/value.ts';
import type { Declaration } from '../workspaces/spec.ts';
import type { Body, BodyDeclaration } from './body.ts';
import type { Call, Host } from './call.ts';
import type { Input } from './inputs.ts';
import { essence, kindOf } from './media-type.ts';
import { type Checked, RequestUse } from './request-scope.ts';

export interface Asking extends Pick<Call, 'onGone'> {
  body: Body;
  timeout: number;
  /** How many bytes of the answer to hold before streaming it, if not the usual. */
  hold: number | undefined;
}

/** What answers an endpoint: a manual response, or a workspace. */
export interface Responder {
  use: RequestUse;
  /** It gives every request the same answer. */
  constant: boolean;
  /** All of the request that the answer depends on, but for the body. Throws a 400 if the workspace refuses a value. */
  values(checked: Checked, body: Body, services: Services): Row;
  answer(values: Row, asking: Asking, host: Host): Maybe<Outcome>;
}

export function manualResponder(at: Cursor, names: Names): Responder {
  const head = compileHead(at, names);
  const body = at.at('body').value === undefined ? undefined : compileTemplate(at.at('body'), names);
  if (body && (head.status === 204 || head.status === 304))
    at.at('body').error(`a ${head.status} answer has no body`, 'key');
  const use = new RequestUse([...head.references, ...(body?.references ?? [])]);
  const scopeOf = use.scoper();
  return {
    use,
    constant: head.constant && (body?.constant ?? true),
    values: (checked, _, services) => scopeOf(checked, services).request,
    answer(request, _, { services: { clock, vars, server } }) {
      const scope = { $clock: clock, request, vars, server };
      try {
        const { status, headers, format, options } = head.evaluate(scope, null);
        const content = body && { value: body.evaluate(scope, null) };
        return { ok: true, answer: { status, headers, format, options, content } };
      } catch (error) {
        return { ok: false, failure: new RunFailure(error, { step: 'respond', position: at.position() }) };
      }
    },
  };
}

export const fileParameters = ({ parameters }: Declaration) =>
  [...parameters].flatMap(([name, { type }]) => (type === 'file' ? name : []));

export interface Assignment {
  /** The endpoint. */
  at: Cursor;
  namespace: string;
  /** The `vars` that hold secrets. */
  secretVars: readonly string[];
  workspace: Declaration;
  inputs: readonly Input[];
  body: BodyDeclaration | undefined;
  names: Names;
}

export function workspaceResponder(assignment: Assignment): Responder & { needsUpdating: boolean } {
  const { at, workspace, inputs, names } = assignment;
  const given = compileArguments(at.at('with'), workspace, names);
  const use = new RequestUse([...given.values()].flatMap(({ references }) => references));
  const scopeOf = use.scoper();
  const fills = inputs.filter(
    (input) => input.in !== 'headers' && workspace.parameters.has(input.name) && !given.has(input.name),
  );
  const needsUpdating = checkAssignment(assignment, new Set(given.keys()), fills, use);
  for (const [name, { references }] of given) {
    const secret = assignment.secretVars.find((held) =>
      references.some(([root, field = held]) => root === 'vars' && field === held),
    );
    if (secret)
      at.at('with', name).error(
        `vars.${secret} holds a secret, and the job history keeps parameters; read it in the workspace`,
      );
  }
  for (const name of fileParameters(workspace)) {
    const template = given.get(name);
    const isPinned = !template || !uses(template, 'request') || /^[\w-]+\//.test(String(at.at('with', name).value));
    if (!isPinned) at.at('with', name).error(`${callerPath(name)}, or start the path with its folder`);
  }

  const known = new WeakMap<Services, Services>();
  /** What the workspace logs belongs to this API's log too. */
  function tagged(services: Services): Services {
    let own = known.get(services);
    if (!own) {
      const api = assignment.namespace;
      own = {
        ...services,
        log: { write: (level, text, fields) => services.log.write(level, text, { api, ...fields }) },
      };
      known.set(services, own);
    }
    return own;
  }

  function label(name: string): string {
    const input = fills.find((candidate) => candidate.name === name);
    if (input) return `${input.in}.${name}`;
    const [read, ...others] = given.get(name)?.references.filter(([root]) => root === 'request') ?? [];
    if (read && others.length === 0) return read.slice(1).join('.');
    return given.has(name) ? name : `body.${name}`;
  }

  return {
    use,
    needsUpdating,
    constant: false,
    values(checked, body, services) {
      const values: Row = { ...body.files };
      for (const input of fills) setField(values, input.name, getField(checked[input.in], input.name));
      if (given.size > 0) {
        const scope = scopeOf(checked, services);
        // The run may change the body's records in place.
        for (const [name, { evaluate }] of given) setField(values, name, copyValue(evaluate(scope, null)));
      }
      return bindParameters(workspace, values, label);
    },
    answer(params, { body: { input, uploads }, timeout, hold, onGone }, { services: shared, runs }) {
      const runnable = shared.workspace(workspace.name);
      if (!runnable) throw new Error('a linked workspace is missing from its revision');
      if (runs.active >= shared.limits.runs) {
        uploads?.discard();
        const message = `${runs.active} requests are being answered already (limits.runs)`;
        return { ok: false, failure: new RunFailure(new DataError('unavailable', message, { status: 503 })) };
      }
      const own = tagged(shared);
      const services = uploads ? { ...own, files: uploads.over(own.files) } : own;
      const deadline = new Deadline(timeout);
      const run = new Run({ workspace: runnable, params, input, services, deadline, hold, source: 'api' });
      const outcome = run.start();
      if (!(outcome instanceof Promise)) uploads?.discard();
      else {
        runs.active++;
        run.onEnd(() => {
          runs.active--;
          uploads?.discard();
        });
        onGone(() => deadline.stop(abandoned()));
      }
      return outcome;
    },
  };
}

const callerPath = (name: string) =>
  `"${name}" is a file parameter, and a caller may not name a file on the server; take it as a multipart upload`;

/** Reports where the endpoint and its workspace disagree, and says whether they do. */
function checkAssignment(
  { at, workspace, inputs, body }: Assignment,
  given: Set<string>,
  fills: readonly Input[],
  use: RequestUse,
) {
  const where = (input: Input) => (input.at.value === undefined ? at : input.at);
  const kinds = body?.contentType.map((type) => kindOf(essence(type))) ?? [];
  const takesUploads = kinds.includes('multipart') || kinds.includes('file');
  let disagrees = false;

  for (const input of inputs) {
    if (input.in === 'headers' || workspace.parameters.has(input.name) || use.reads(input.in, input.name)) continue;
    const hint = suggest(input.name, workspace.parameters.keys()) || '; add it to its parameters';
    where(input).warn(`${workspace.name} ignores the ${input.in} parameter "${input.name}"${hint}`, 'key');
    disagrees = true;
  }
  for (const [name, parameter] of workspace.parameters) {
    const [input, second] = fills.filter((candidate) => candidate.name === name);
    if (second) second.at.error(`"${name}" is in both the path and the query; choose one under "with"`, 'key');
    if (input && parameter.type === 'file') where(input).error(callerPath(name), 'key');
    if (input && parameter.type === 'connection' && !parameter.enum) {
      where(input).error(
        `a caller could pick any connection as "${name}"; list the allowed ones under the parameter's "enum"`,
        'key',
      );
    }
    const isUpload = parameter.type === 'file' && takesUploads && body?.required;
    const isCertain = input ? input.required || (input.schema.default ?? null) !== null : given.has(name) || isUpload;
    if (isCertain || !isRequired(parameter)) continue;
    disagrees = true;
    if (input)
      input.at.error(
        `${workspace.name} requires "${name}", which may be absent; add "required: true" or a default`,
        'key',
      );
    else
      at.at('workspace').error(
        `${workspace.name} requires the parameter "${name}"; declare it here, or set it under "with"`,
      );
  }
  return disagrees;
}
