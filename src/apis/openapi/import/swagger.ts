import type { Cursor } from '../../../source/cursor.ts';
import { isRow, type Row } from '../../../values/value.ts';
import { essence, kindOf } from '../../media-type.ts';
import { JSON_TYPE, present } from '../document.ts';
import { dataAt, type Foreign, isTrue } from './foreign.ts';

// Swagger 2.0's parameters, bodies and responses, in the shape that OpenAPI 3 gives them.

const parameterFields =
  /^(?:name|in|required|description|deprecated|allowEmptyValue|collectionFormat|style|explode|examples?)$/;

/** A parameter holds its schema's keywords itself. */
function ownSchema(at: Cursor): Row {
  const entries = at.entries().filter(([key]) => !parameterFields.test(key));
  const inner = (key: string, entry: Cursor) =>
    key === 'items' && isRow(entry.value) ? ownSchema(entry) : dataAt(entry);
  return present(Object.fromEntries(entries.map(([key, entry]) => [key, inner(key, entry)])));
}

/** OpenAPI 3 documents that were converted carelessly hold such parameters too. */
export function upgradeParameter(at: Cursor): Cursor {
  if (!isRow(at.value) || at.value.schema !== undefined || at.value.content !== undefined) return at;
  const { collectionFormat = 'csv', type, style, explode } = at.value;
  const fields = Object.entries(at.value).filter(([key]) => parameterFields.test(key) && key !== 'collectionFormat');
  const isPlain = collectionFormat === 'csv' || collectionFormat === 'multi';
  const list = present({ explode: explode ?? collectionFormat === 'multi', style: isPlain ? style : collectionFormat });
  const schema = ownSchema(at);
  const typed = type === undefined && schema.enum === undefined ? { type: 'string', ...schema } : schema;
  return at.holding({ ...Object.fromEntries(fields), ...(type === 'array' && list), schema: typed });
}

function mediaTypes(key: 'consumes' | 'produces', operation: Cursor, { root }: Foreign): string[] {
  const listed = operation.at(key).value === undefined ? root.at(key) : operation.at(key);
  return listed.items().map(({ value }) => String(value));
}

const contentOf = (types: string[], media: Row) =>
  Object.fromEntries((types.length > 0 ? types : [JSON_TYPE]).map((type) => [type, media]));

/** The request body that `body` or `formData` parameters spell. */
export function upgradeBody(parameters: readonly Cursor[], operation: Cursor, foreign: Foreign): Cursor | undefined {
  const consumes = mediaTypes('consumes', operation, foreign);
  const [body, ...spare] = parameters.filter((at) => at.at('in').value === 'body');
  const fields = parameters.filter((at) => at.at('in').value === 'formData');
  if (body) {
    for (const at of [...spare, ...fields]) foreign.lose('parameter', at, 'the operation has a body already');
    foreign.loseOthers(body, 'name in description required schema');
    const content = contentOf(consumes, present({ schema: dataAt(body.at('schema')) }));
    return body.holding({ description: body.at('description').value, required: body.at('required').value, content });
  }
  if (fields.length === 0) return undefined;

  const properties = fields.map((at) => {
    const list = at.at('collectionFormat').value ?? 'csv';
    if (at.at('type').value === 'array' && list !== 'multi') foreign.lose('style', at, 'repeat the field');
    const about = { description: dataAt(at.at('description')), required: isTrue(at.at('required')) };
    return [String(at.at('name').value), present({ ...ownSchema(at), ...about })];
  });
  const forms = consumes.filter((type) => ['form', 'multipart'].includes(kindOf(essence(type))));
  const hasFile = fields.some((at) => at.at('type').value === 'file');
  const usual = hasFile ? 'multipart/form-data' : 'application/x-www-form-urlencoded';
  const schema = { type: 'object', properties: Object.fromEntries(properties) };
  const required = fields.some((at) => isTrue(at.at('required')));
  return operation
    .at('parameters')
    .holding({ required, content: contentOf(forms.length > 0 ? forms : [usual], { schema }) });
}

export function upgradeResponse(at: Cursor, operation: Cursor, foreign: Foreign): Cursor {
  if (!isRow(at.value) || at.value.content !== undefined) return at;
  const { schema, examples, ...rest } = at.value;
  if (schema === undefined && !isRow(examples)) return at;
  const shown = Object.entries(isRow(examples) ? examples : {});
  const content = {
    ...(schema !== undefined && contentOf(mediaTypes('produces', operation, foreign), { schema })),
    ...Object.fromEntries(shown.map(([type, example]) => [type, present({ schema, example })])),
  };
  return at.holding({ ...rest, content });
}
