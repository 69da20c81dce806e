import type { Row } from '../../../values/value.ts';
import type { Endpoint } from '../../endpoint.ts';
import { typesOf } from '../../from-text.ts';
import { GENERATED, JSON_TYPE, type Place, present } from '../document.ts';
import type { Components } from './components.ts';
import { takesAnyBody } from './responses.ts';

export function parametersOf({ inputs, schemas }: Endpoint, components: Components, place: Place): Row[] {
  return inputs.map((input, index) => {
    const { description, deprecated, ...rest } = input.schema;
    const types = typesOf(input.schema, schemas);
    // The server reads an object from JSON text, which none of OpenAPI's styles spells.
    const isJson = types.includes('object') && types.every((type) => type === 'object' || type === 'null');
    const root = [...place, 'parameters', index, ...(isJson ? ['content', JSON_TYPE] : []), 'schema'];
    const schema = components.schema(rest, root);
    return present({
      name: input.name,
      in: input.in === 'headers' ? 'header' : input.in,
      description,
      required: input.required || undefined,
      deprecated,
      explode: input.in === 'query' && !input.explode && !isJson ? false : undefined,
      ...(isJson ? { content: { [JSON_TYPE]: { schema } } } : { schema }),
    });
  });
}

export function requestBodyOf(endpoint: Endpoint, components: Components, place: Place): Row | undefined {
  if (takesAnyBody(endpoint)) return { required: false, content: { [JSON_TYPE]: { schema: {} } }, [GENERATED]: true };
  if (!endpoint.body) return undefined;
  const { description, required, contentType, schema } = endpoint.body;
  const media = contentType.map((type) => {
    const root = [...place, 'requestBody', 'content', type, 'schema'];
    return [type, schema === undefined ? {} : { schema: components.schema(schema, root) }];
  });
  return present({ description, required, content: Object.fromEntries(media) });
}
