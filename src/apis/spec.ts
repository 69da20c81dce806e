import * as z from 'zod';
import { corsSpec, rateLimitSpec, securitySpec } from '../access/spec.ts';
import { readOptions } from '../formats/options.ts';
import { responseOptions } from '../pipeline/response.ts';
import { schemaSpec } from '../pipeline/schemas.ts';
import { valueMap } from '../pipeline/specs.ts';
import { delay, duration } from '../values/units.ts';

/** Set on the API, and inherited by each endpoint that does not replace them. */
const inherited = {
  security: securitySpec
    .optional()
    .describe('`public`, `authenticated` (the default), or the roles and users allowed.'),
  cache: z
    .union([z.literal(false), duration])
    .optional()
    .describe('How long the answers of GET endpoints are kept. Default: `false`.'),
  async: z
    .union([z.boolean(), z.strictObject({ keep: duration.describe('How long a result is kept.') })])
    .optional()
    .describe('Answers 202 at once, with the URLs of the status and the result.'),
  queue: z.string().min(1).optional().describe('Runs the workspace as a job in this queue. Default: in the server.'),
  timeout: delay.optional().describe('The longest a run may take. Default: 30s, or `limits.job` if async.'),
  rateLimit: rateLimitSpec.optional().describe('How many requests each caller may make.'),
};

const mediaType = z
  .string()
  .regex(/^[\w.+*-]+\/[\w.+*-]+(?:\s*;[ -~]*)?$/, 'expected a media type, such as application/json or text/csv');
const mediaTypes = z.union([mediaType, z.array(mediaType).min(1)]).transform((types) => [types].flat());

const schema = z.union([z.string(), schemaSpec]).optional();

/** The keys of a path, query or header parameter that are not JSON Schema's. */
export const inputKeys = {
  required: z.boolean().optional().describe('A request without it gets 400. A path parameter always is.'),
  explode: z.boolean().optional().describe('For a list in the query: `false` takes `a,b` instead of a repeated name.'),
};

export const bodySpec = z.strictObject({
  schema: schema.describe('A schema, or the name of one. For a table, it describes each row.'),
  required: z.boolean().default(true).describe('Whether a request must have a body.'),
  description: z.string().optional().describe('What the body is.'),
  contentType: mediaTypes.default(['application/json']).describe('The media type taken, or a list of them.'),
  ...readOptions,
});

export const responseSpec = z.strictObject({
  description: z.string().optional().describe('What this answer means.'),
  schema: schema.describe('A schema, or the name of one.'),
  contentType: mediaTypes.optional().describe('The media type of the answer, or a list of them. Default: JSON.'),
});

const status = z.string().regex(/^(?:[1-5](?:\d\d|XX)|default)$/, 'expected a status such as 200, 4XX or default');

/** With `input` for each parameter. They are read one by one, so that a mistake in one hides none in another. */
export function endpointSpec<Input extends z.ZodType>(input: Input) {
  const inputs = z.record(z.string().min(1), input).optional();
  return z.strictObject({
    summary: z.string().optional().describe('One line on what it does.'),
    description: z.string().optional().describe('More, in Markdown.'),
    tags: z.array(z.string()).optional().describe('The groups that the documentation lists it under.'),
    operationId: z.string().min(1).optional().describe('Its name in generated clients and as an MCP tool.'),
    deprecated: z.boolean().optional().describe('Marks it as due to be removed.'),
    path: inputs.describe('A JSON Schema for each `{name}` in the path. One that is left out is text.'),
    query: inputs.describe('A JSON Schema for each query parameter, which may also say `required` or `explode`.'),
    headers: inputs.describe('The same, for request headers.'),
    body: bodySpec.optional().describe('The request body. Default: optional JSON, for POST, PUT and PATCH.'),
    workspace: z.string().min(1).optional().describe('The workspace that answers, as `<repository>/<name>`.'),
    with: valueMap.optional().describe("Values for the workspace's parameters. They may use `request`."),
    respond: z.strictObject(responseOptions).optional().describe('A manual response, instead of a workspace.'),
    responses: z
      .record(status, responseSpec.nullable())
      .optional()
      .describe('The answers that it documents, by status.'),
    purges: z
      .array(z.string())
      .optional()
      .describe('The endpoints whose cache a successful write empties. Default: all.'),
    ...inherited,
  });
}

export const namespaceSpec = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]*$/, 'a namespace holds only letters, digits, ".", "_" and "-"')
  .refine((name) => !/^(?:status|result)$/i.test(name), '"status" and "result" are reserved for async requests');

const tag = z.union([
  z.string(),
  z.strictObject({
    name: z.string().describe('The name that endpoints list under `tags`.'),
    description: z.string().optional().describe('What its endpoints have in common.'),
  }),
]);

export function apiSpec(endpoint: z.ZodType) {
  return z.strictObject({
    title: z.string().optional().describe('Its name for people. Default: the namespace.'),
    namespace: namespaceSpec.optional().describe("It is served under `/api/<namespace>`. Default: the file's name."),
    version: z.string().default('1.0.0').describe('The version that its documentation shows.'),
    summary: z.string().optional().describe('One line on what it is for.'),
    description: z.string().optional().describe('More, in Markdown.'),
    owner: z.string().optional().describe('The person or team that keeps it.'),
    contact: z
      .strictObject({
        name: z.string().optional().describe('A person or a team.'),
        url: z.string().optional().describe('A page that says how to reach them.'),
        email: z.string().optional().describe('Their email address.'),
      })
      .optional()
      .describe('Whom callers may ask.'),
    license: z
      .strictObject({
        name: z.string().describe("The license's name."),
        url: z.string().optional().describe('Where its text is.'),
        identifier: z.string().optional().describe('Its SPDX identifier, such as `Apache-2.0`, instead of a `url`.'),
      })
      .optional()
      .describe('The terms that it is offered under.'),
    tags: z.array(tag).optional().describe('The groups of its endpoints, in order: names, or `{ name, description }`.'),
    mcp: z.boolean().optional().describe('Also offers its endpoints as MCP tools, at `/mcp/<namespace>`.'),
    cors: corsSpec.optional().describe('The web origins whose pages may call it.'),
    ...inherited,
    schemas: z
      .record(z.string().regex(/^[\w.-]+$/, 'a name holds only letters, digits, ".", "_" and "-"'), schemaSpec)
      .optional()
      .describe('JSON Schemas by name. Refer to one by that name, or inside another by `$ref: <name>`.'),
    endpoints: z
      .record(z.string(), endpoint)
      .nullish()
      .describe('Each endpoint, under a key such as `GET /items/{code}`.'),
  });
}

export const apiOutline = apiSpec(z.unknown());
export const endpointOutline = endpointSpec(z.unknown());

export type ApiSpec = z.output<typeof apiOutline>;
export type EndpointSpec = z.output<typeof endpointOutline>;
export type BodySpec = z.output<typeof bodySpec>;
