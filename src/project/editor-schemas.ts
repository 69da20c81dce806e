import * as z from 'zod';
import { apiSpec, endpointSpec, inputKeys } from '../apis/spec.ts';
import { actionSpec, automationSpec, triggerKeys } from '../automations/spec.ts';
import { triggerKinds } from '../automations/triggers/list.ts';
import { parameterSpec } from '../pipeline/parameters.ts';
import { keywordsSpec, schemaSpec } from '../pipeline/schemas.ts';
import { steps } from '../steps/steps.ts';
import { isRow, type Row, type Value } from '../values/value.ts';
import { stepKeys, workspaceSpec } from '../workspaces/spec.ts';
import { environmentsSpec, settingsSpec } from './config-spec.ts';

const input = keywordsSpec(schemaSpec).extend({
  ...inputKeys,
  required: z
    .union([inputKeys.required, z.array(z.string())])
    .optional()
    .describe(inputKeys.required.description ?? ''),
});

const keysFor = (kinds: readonly { name: string; options: z.ZodType; summary: string }[]) =>
  Object.fromEntries(
    kinds.map(({ name, options, summary }) => [
      name,
      (options.safeParse({}).success ? options.nullish() : options.optional()).describe(summary),
    ]),
  );

const step = z.strictObject({ ...keysFor(steps), ...stepKeys });

export interface FileKind {
  /** Names its schema in `.schemas/`, and its page of the reference. */
  name: string;
  /** Where such files are kept. */
  files: string;
  summary: string;
  /** The whole spec, with the parts that the loader reads one by one in their places. */
  spec: z.ZodType;
  /** Allows what the loader accepts beyond the spec. */
  relax?(schema: Row): Row;
}

/** An entry here gives a kind of file its editor schema and its reference page. */
export const fileKinds: readonly FileKind[] = [
  {
    name: 'config',
    files: 'flow.config.yaml',
    summary: 'The settings of the project and its server. Any plain value may be an expression.',
    spec: settingsSpec.extend({ environments: environmentsSpec }),
    relax: configSchema,
  },
  {
    name: 'api',
    files: 'apis/<namespace>.yaml',
    summary: 'An HTTP API: its endpoints, their schemas, and who may call them.',
    spec: apiSpec(endpointSpec(input.nullable()).nullable()),
  },
  {
    name: 'workspace',
    files: 'workspaces/<repository>/<name>.yaml',
    summary: 'A pipeline of steps, and the parameters that it takes.',
    spec: workspaceSpec(parameterSpec.nullable(), step),
  },
  {
    name: 'automation',
    files: 'automations/<name>.yaml',
    summary: 'Triggers, and the actions that their messages flow through.',
    spec: automationSpec(z.strictObject({ ...keysFor(triggerKinds), ...triggerKeys }), actionSpec(step)),
  },
];

export function toJsonSchema(spec: z.ZodType): Row {
  const schema = z.toJSONSchema(spec, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if (def.type === 'bigint') jsonSchema.type = 'integer';
      // Zod leaves out the default of a value that it transforms, even one that could be written as it is.
      if (def.type === 'default' && z.safeParse(def.innerType, def.defaultValue).success)
        jsonSchema.default ??= def.defaultValue;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      // Only the keywords of a JSON Schema have a `$ref` among them, and vendors add their own to those.
      if (jsonSchema.properties?.$ref) jsonSchema.patternProperties = { '^x-': {} };
    },
  });
  return JSON.parse(JSON.stringify(schema));
}

/** The JSON Schema that an editor checks and completes a kind of file with. */
export function editorSchema({ files, summary, spec, relax = (schema) => schema }: FileKind): Row {
  const schema: Row = { title: files, description: summary, ...relax(toJsonSchema(spec)) };
  if (!isRow(schema.definitions) || !schema.definitions.JsonSchema) return schema;
  const { $schema: _, definitions: __, ...keywords } = toJsonSchema(keywordsSpec(schemaSpec));
  return { ...schema, definitions: { ...schema.definitions, JsonSchema: { anyOf: [{ type: 'boolean' }, keywords] } } };
}

/** The name and the text of a kind's file in `.schemas/`. */
export function schemaFile(kind: FileKind): [name: string, text: string] {
  return [`${kind.name}.json`, `${JSON.stringify(editorSchema(kind), null, 2)}\n`];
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
