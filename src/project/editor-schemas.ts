import * as z from 'zod';
import { apiSpec, endpointSpec, inputKeys } from '../apis/spec.ts';
import { parameterSpec } from '../pipeline/parameters.ts';
import { keywordsSpec, schemaSpec } from '../pipeline/schemas.ts';
import { steps } from '../steps/steps.ts';
import { isRow, type Row, type Value } from '../values/value.ts';
import { stepKeys, workspaceSpec } from '../workspaces/spec.ts';
import { environmentsSpec, settingsSpec } from './config-spec.ts';

const input = keywordsSpec(schemaSpec).extend({
  ...inputKeys,
  required: z.union([inputKeys.required, z.array(z.string())]).optional(),
});

const step = z.strictObject({
  ...Object.fromEntries(
    steps.map(({ name, options, summary }) => [
      name,
      (options.safeParse({}).success ? options.nullish() : options.optional()).describe(summary),
    ]),
  ),
  ...stepKeys,
});

/** The whole spec of each kind of file. */
export const fileSpecs = {
  config: settingsSpec.extend({ environments: environmentsSpec }),
  api: apiSpec(endpointSpec(input.nullable()).nullable()),
  workspace: workspaceSpec(parameterSpec.nullable(), step),
};

export type FileKind = keyof typeof fileSpecs;

export function toJsonSchema(spec: z.ZodType): Row {
  const schema = z.toJSONSchema(spec, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === 'bigint') jsonSchema.type = 'integer';
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return JSON.parse(JSON.stringify(schema));
}

/** The JSON Schema that an editor checks and completes a kind of file with. */
export function editorSchema(kind: FileKind): Row {
  const schema = toJsonSchema(fileSpecs[kind]);
  if (kind === 'config') return configSchema(schema);
  const { $schema: _, definitions: __, ...keywords } = toJsonSchema(keywordsSpec(schemaSpec));
  const JsonSchema: Row = { anyOf: [{ type: 'boolean' }, { ...keywords, patternProperties: { '^x-': {} } }] };
  return { ...schema, definitions: { JsonSchema } };
}

/** In the config, any plain value may be an expression, and an environment may set any part of the rest. */
function configSchema(schema: Row): Row {
  const expression = { type: 'string', pattern: '\\$\\{\\{' };
  function relax(value: Value): Value {
    if (Array.isArray(value)) return value.map(relax);
    if (!isRow(value)) return value;
    const { description = null, required: _, ...rest } = value;
    if (['string', 'integer', 'number', 'boolean'].includes(String(value.type))) {
      return { ...(description && { description }), anyOf: [rest, expression] };
    }
    const entries = Object.entries(value).filter(([key, inner]) => key !== 'required' || !Array.isArray(inner));
    return Object.fromEntries(entries.map(([key, inner]) => [key, key === 'propertyNames' ? inner : relax(inner)]));
  }
  const { environments, ...settings } = isRow(schema.properties) ? schema.properties : {};
  const properties = Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, relax(value)]));
  const references = Object.keys(properties).map((key) => [key, { $ref: `#/properties/${key}` }]);
  const overlay = { type: 'object', properties: Object.fromEntries(references), additionalProperties: false };
  return {
    ...schema,
    properties: {
      ...properties,
      environments: { ...(isRow(environments) && environments), additionalProperties: overlay },
    },
  };
}
