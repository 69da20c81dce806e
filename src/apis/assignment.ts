import type { Compiled, Names } from '../expression/scope.ts';
import { isRequired } from '../pipeline/parameters.ts';
import { uses } from '../pipeline/specs.ts';
import type { Cursor } from '../source/cursor.ts';
import { suggest } from '../source/suggest.ts';
import type { Declaration } from '../workspaces/spec.ts';
import type { BodyDeclaration } from './body.ts';
import type { Input } from './inputs.ts';
import { essence, kindOf } from './media-type.ts';
import type { RequestUse } from './request-scope.ts';

export const fileParameters = ({ parameters }: Declaration) =>
  [...parameters].flatMap(([name, { type }]) => (type === 'file' ? name : []));

/** An endpoint, and the workspace that it names. */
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

const callerPath = (name: string) =>
  `"${name}" is a file parameter, and a caller may not name a file on the server; take it as a multipart upload`;

/** Reports where the endpoint and its workspace disagree, and says whether they do. */
export function checkAssignment(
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

/** Reports what `with` must not pass on. */
export function checkArguments(assignment: Assignment, given: ReadonlyMap<string, Compiled>): void {
  const { at, workspace } = assignment;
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
}
