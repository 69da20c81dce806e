import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { isRow, type Row, type Value } from '../../values/value.ts';
import type { RestCall } from './definition.ts';
import { jsonSchema } from './request.ts';
import { errorShape } from './shapes.ts';

const NAMED = '#/components/schemas/';

/** An OpenAPI 3.1 document of the calls that are served at `url`. */
export function openApiDocument(calls: readonly RestCall[], url: string): Row {
  const schemas: Row = {};

  /** Moves the shapes that have an id into `schemas`. Inside a wrapper, the outermost has its id too. */
  function describe(schema: z.core.$ZodType, io: 'input' | 'output'): Value {
    const text = JSON.stringify(jsonSchema(z.object({ schema }), io), (key, value) => {
      // Later versions add fields, and the bounds of every integer are noise.
      const isNoise =
        (key === 'additionalProperties' && value === false) || Math.abs(value) === Number.MAX_SAFE_INTEGER;
      if (isNoise || (key === 'id' && typeof value === 'string')) return undefined;
      return key === '$ref' ? value.replace('#/$defs/', NAMED) : value;
    });
    const { properties, $defs }: Row = JSON.parse(text);
    Object.assign(schemas, $defs);
    return (isRow(properties) && properties.schema) || {};
  }

  const content = (type: string, schema: Value) => ({ content: { [type]: { schema } } });

  function parameters({ input, route }: RestCall): Row[] {
    return Object.entries(input.shape).map(([name, field]) => {
      const described = describe(field, 'input');
      const { description, deprecated, ...schema } = isRow(described) ? described : {};
      const place = route.names.includes(name) ? { in: 'path', required: true } : { in: 'query', required: false };
      return { name, ...place, ...(description && { description }), ...(deprecated && { deprecated }), schema };
    });
  }

  function requestBody({ body, files }: RestCall): Row | undefined {
    if (body) return content('application/json', describe(body, 'input'));
    if (files === undefined) return undefined;
    const parts = z.object({ [files]: z.array(z.string().meta({ format: 'binary' })) });
    return content('multipart/form-data', describe(parts, 'input'));
  }

  function operation(call: RestCall): Row {
    const { id, summary, role, route, output } = call;
    const body = requestBody(call);
    const answer = output.content && content(output.content.type, describe(output.content.schema, 'output'));
    return {
      operationId: id,
      summary,
      tags: [route.path.split(/[/.]/)[1] ?? ''],
      ...(role === 'public' ? { security: [] } : { description: `Needs the role \`${role}\`.` }),
      parameters: parameters(call),
      ...(body && { requestBody: { required: true, ...body } }),
      responses: {
        [output.status]: { description: 'Success', ...answer },
        default: {
          description: 'A refusal or a fault',
          ...content('application/json', describe(errorShape, 'output')),
        },
      },
    };
  }

  const paths: Record<string, Row> = {};
  for (const call of calls) {
    const { method, path } = call.route;
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation(call) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Millrace management API',
      version: manifest.version,
      description: "Jobs, engines, workspaces, APIs and files. It follows FME Flow's REST API V4.",
    },
    servers: [{ url }],
    security: [{ bearer: [] }, { basic: [] }],
    paths,
    components: {
      schemas,
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' }, basic: { type: 'http', scheme: 'basic' } },
    },
  };
}
