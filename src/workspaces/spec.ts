import * as z from 'zod';
import { fit, type Parameter, parameterSpec, type Signature } from '../pipeline/parameters.ts';
import { anyValue, identifier } from '../pipeline/specs.ts';
import type { Cursor } from '../source/cursor.ts';
import { readEntries, readSpec } from '../source/spec.ts';
import { errorCodes } from '../values/data-error.ts';
import type { Row } from '../values/value.ts';

const source = z.string().min(1);

/** The keys that any step may have, beside its own. */
export const stepKeys = {
  id: identifier.optional().describe('A name for `from` to refer to.'),
  from: z
    .union([source, z.array(source).min(1)])
    .optional()
    .describe('What it reads: `input`, `<id>`, `<id>.<port>` or a list of those. Default: the step above.'),
  catch: z
    .array(z.enum(errorCodes))
    .min(1)
    .optional()
    .describe('The only error codes to handle: those it takes from a `rejected` port, or else those its own takes.'),
  description: z.string().optional().describe('What the step is for.'),
};

/** With the given specs inside. They are read one by one, so that a mistake in one hides none in another. */
export function workspaceSpec<Given extends z.ZodType>(parameter: Given, step: z.ZodType) {
  return z.strictObject({
    title: z.string().optional().describe('A short name for people.'),
    description: z.string().optional().describe('What the workspace does.'),
    parameters: z.record(identifier, parameter).default({}).describe('What a run is given, in scope as `params`.'),
    state: z
      .record(identifier, anyValue)
      .optional()
      .describe('What `remember` keeps between runs, with first values. In scope as `state`.'),
    transaction: z
      .string()
      .min(1)
      .optional()
      .describe('A connection on which all `sql` steps commit together before the answer, or not at all.'),
    steps: z.array(step).min(1).describe('The pipeline.'),
  });
}

const outline = workspaceSpec(z.unknown(), z.unknown());

/** All that other files need to know of a workspace. */
export interface Declaration extends Signature {
  file: string;
  title: string | undefined;
  description: string | undefined;
  state: Row | undefined;
  transaction: string | undefined;
  /** It has a `todo` step. */
  unfinished: boolean;
}

export function declareWorkspace(name: string, file: string, at: Cursor): Declaration {
  const spec = readEntries(outline, at);
  const parameters = at.at('parameters').entries();
  return {
    name,
    file,
    title: spec?.title,
    description: spec?.description,
    state: spec?.state,
    transaction: spec?.transaction,
    parameters: new Map(parameters.map(([key, entry]) => [key, readParameter(entry)])),
    unfinished: at
      .at('steps')
      .items()
      .some((step) => step.keys().includes('todo')),
  };
}

function readParameter(at: Cursor): Parameter {
  const parameter = readSpec(parameterSpec, at.holding(at.value ?? {})) ?? { type: 'string', required: false };
  const { enum: allowed, ...unlisted } = parameter;
  allowed?.forEach((option, index) => {
    const fitted = fit(unlisted, option);
    if ('message' in fitted) at.at('enum', index).error(`each value of enum ${fitted.message}`);
  });
  const fitted = fit(parameter, parameter.default ?? null);
  if ((parameter.default ?? null) !== null && 'message' in fitted) at.at('default').error(`default ${fitted.message}`);
  for (const key of ['minimum', 'maximum'] as const) {
    const isNumber = parameter.type === 'number' || parameter.type === 'integer';
    if (parameter[key] !== undefined && !isNumber) at.at(key).error(`${key} needs type: number or integer`, 'key');
  }
  if (parameter.required && parameter.default !== undefined) {
    at.at('required').error('a parameter with a default is never missing; remove "required" or "default"', 'key');
  }
  return parameter;
}
