import type { Tool as Listing } from '@modelcontextprotocol/server';
import { getField, isRow, type Row } from '../../values/value.ts';
import type { Api } from '../api.ts';
import type { Endpoint } from '../endpoint.ts';
import type { Input } from '../inputs.ts';
import { type BodyKind, essence, kindOf } from '../media-type.ts';
import { takesAnyBody } from '../openapi/export/responses.ts';
import { operationIds } from '../openapi/operation-id.ts';
import { Bundle } from '../types/bundle.ts';
import { uniqueNames } from '../types/unique-names.ts';

export interface ToolBody {
  kind: BodyKind;
  contentType: string;
  required: boolean;
  schema: Row;
}

export interface Tool {
  name: string;
  endpoint: Endpoint;
  /** By the name of their argument. */
  inputs: Map<string, Input>;
  /** The argument `body`. */
  body: ToolBody | undefined;
  listing(): Listing;
}

/** These describe the MCP request itself, or how it travels, so no argument sets them. */
export const transportHeader =
  /^(?:authorization|accept-encoding|origin|transfer-encoding|content-(?:type|length|encoding))$/i;

/** What an argument can carry, the best first. */
const sendable: readonly BodyKind[] = ['json', 'form', 'text', 'table'];

/** What models' APIs take as the name of a tool or an argument, with room for a number that tells two apart. */
const safeName = (name: string) => name.replace(/[^\w-]+/g, '_').slice(0, 60);

const known = new WeakMap<Api, Tool[]>();

export function toolsOf(api: Api): Tool[] {
  const tools = known.get(api) ?? makeTools(api);
  known.set(api, tools);
  return tools;
}

function makeTools(api: Api): Tool[] {
  const unique = uniqueNames();
  return [...operationIds(api)].flatMap(([endpoint, id]) => {
    const name = unique(safeName(id));
    const body = bodyOf(endpoint);
    if (!endpoint.responder || endpoint.workspace?.unfinished || (endpoint.body && !body)) return [];
    let listing: Listing | undefined;
    const tool: Tool = {
      name,
      endpoint,
      body,
      inputs: nameInputs(endpoint, body),
      listing: () => (listing ??= list(tool)),
    };
    return tool;
  });
}

function bodyOf(endpoint: Endpoint): ToolBody | undefined {
  const { body } = endpoint;
  if (!body) {
    const schema = { description: 'The request body: any JSON.' };
    return takesAnyBody(endpoint)
      ? { kind: 'json', contentType: 'application/json', required: false, schema }
      : undefined;
  }
  const types = body.contentType.map((type) => essence(type).replace('text/*', 'text/plain'));
  const [contentType] = sendable.flatMap((kind) => types.filter((type) => kindOf(type) === kind));
  if (contentType === undefined) return undefined;
  const kind = kindOf(contentType);
  const asText = { type: 'string', contentMediaType: contentType };
  const declared = kind === 'table' ? {} : isRow(body.schema) ? body.schema : {};
  const { description = declared.description ?? `The request body, as ${contentType}.` } = body;
  const schema = { ...((kind === 'table' || kind === 'text') && asText), ...declared, description };
  return { kind, contentType, required: body.required, schema };
}

/** An argument has its parameter's name, or `query_id` and the like where that would name two. */
function nameInputs(endpoint: Endpoint, body: ToolBody | undefined): Map<string, Input> {
  const inputs = endpoint.inputs.filter((input) => input.in !== 'headers' || !transportHeader.test(input.name));
  const reserved = body ? ['body'] : [];
  const wanted = [...reserved, ...inputs.map(({ name }) => safeName(name))];
  const unique = uniqueNames(reserved);
  return new Map(
    inputs.map((input) => {
      const name = safeName(input.name);
      const clashes = wanted.indexOf(name) !== wanted.lastIndexOf(name);
      return [unique(clashes ? safeName(`${input.in.replace(/s$/, '')}_${name}`) : name), input];
    }),
  );
}

function list(tool: Tool): Listing {
  const { key, method, spec } = tool.endpoint;
  const isRead = method === 'GET' || method === 'HEAD';
  return {
    name: tool.name,
    ...(spec.summary && { title: spec.summary }),
    description: [spec.deprecated && 'Deprecated.', spec.summary, spec.description, key].filter(Boolean).join('\n\n'),
    inputSchema: { type: 'object', ...argumentsSchema(tool) },
    // A workspace may do anything, so no write is promised to be harmless.
    annotations: {
      readOnlyHint: isRead,
      destructiveHint: !isRead,
      idempotentHint: method !== 'POST' && method !== 'PATCH',
    },
  };
}

/** Clients that do not follow a `$ref` would send an object as text, unless its type stands beside the reference. */
function withType(schema: Row, { schemas }: Endpoint): Row {
  const named = typeof schema.$ref === 'string' ? getField(schemas.definitions, schema.$ref) : null;
  return isRow(named) && named.type ? { type: named.type, ...schema } : schema;
}

function argumentsSchema({ endpoint, inputs, body }: Tool): Row {
  const bundle = new Bundle(endpoint.schemas);
  const all = [...inputs, ...(body ? [['body', body] as const] : [])];
  const properties = Object.fromEntries(
    all.map(([name, { schema }]) => [name, bundle.add(withType(schema, endpoint))]),
  );
  const required = all.filter(([, { required }]) => required).map(([name]) => name);
  return {
    properties,
    ...(required.length > 0 && { required }),
    additionalProperties: false,
    ...(bundle.definitions.size > 0 && { $defs: Object.fromEntries(bundle.definitions) }),
  };
}
