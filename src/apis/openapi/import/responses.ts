import type { Cursor } from '../../../source/cursor.ts';
import { parseJson } from '../../../values/json.ts';
import { defaultLimits } from '../../../values/limits.ts';
import { isRow, type Row, type Value } from '../../../values/value.ts';
import { endpointOutline } from '../../spec.ts';
import { GENERATED, LITERAL_BRACES, present, RESULTS, unlessEmpty, usualDescription } from '../document.ts';
import { contentTypeOf, examplesAt, isJson, type Media, mediaOf, oneSchema } from './content.ts';
import { type Foreign, textAt } from './foreign.ts';
import type { Schemas } from './schemas.ts';
import { upgradeResponse } from './swagger.ts';

interface Response {
  status: string;
  at: Cursor;
  media: Media[];
}

const statusSpec = endpointOutline.shape.responses.unwrap().keyType;

/** An endpoint's `responses`, and if it is to answer with an example, its `respond`. */
export function responsesOf(operation: Cursor, foreign: Foreign, schemas: Schemas, answers: boolean): Row {
  const written = operation.at(operation.at(RESULTS).value === undefined ? 'responses' : RESULTS);
  const responses = written.entries().flatMap(([key, entry]): Response[] => {
    const status = key.replace(/xx$/, 'XX');
    if (!statusSpec.safeParse(status).success)
      return foreign.lose(key.startsWith('x-') ? 'extension' : 'malformed', entry) ?? [];
    const found = foreign.follow(entry);
    const at = found && upgradeResponse(found, operation, foreign);
    // What the response was is lost with its reference, but not that it exists.
    return [{ status, at: at ?? entry.holding({}), media: at ? mediaOf(at, foreign) : [] }];
  });
  const answer = answers ? exampleAnswer(responses, foreign) : undefined;

  const declared = responses.flatMap(({ status, at, media }) => {
    const isAnswer = answer?.key === status;
    for (const one of media) {
      const isUsed = isAnswer && examplesAt(one.at, foreign).length === 1;
      foreign.loseOthers(one.at, isUsed ? 'schema example examples' : 'schema');
    }
    if (at.at(GENERATED).value === true) return [];
    foreign.loseOthers(at, 'description content');
    const description = textAt(at.at('description'));
    const { schema, types } = oneSchema(media, foreign, schemas);
    // A manual response sends text as text, unless it is declared as JSON.
    const isText = isAnswer && typeof answer.respond.body === 'string';
    const response = present({
      description: description === usualDescription(status) ? undefined : description,
      contentType: contentTypeOf(types, schema !== undefined && !isText),
      schema,
    });
    return [[status, response]];
  });
  return present({ respond: answer?.respond, responses: unlessEmpty(Object.fromEntries(declared)) });
}

/** The first successful response that has an example, of its own or else in its schema. */
function exampleAnswer(responses: readonly Response[], foreign: Foreign): { key: string; respond: Row } | undefined {
  const matching = (form: RegExp) => unlessNone(responses.filter(({ status }) => form.test(status)));
  for (const { status: key, media } of matching(/^2\d\d$/) ?? matching(/^2XX$/) ?? matching(/^default$/) ?? []) {
    const ordered = [...media.filter(isJson), ...media.filter((one) => !isJson(one))].map(({ at }) => at);
    const schema = ordered.map((at) => at.at('schema')).find(({ value }) => value !== undefined);
    const places = [...ordered, ...(schema ? foreign.chain(schema) : [])];
    const [example] = places.flatMap((at) => examplesAt(at, foreign));
    if (example === undefined || key === '204') continue;
    const status = Number(key) > 200 ? Number(key) : undefined;
    return { key, respond: present({ status, body: literal(media.some(isJson) ? unquoted(example) : example) }) };
  }
  return undefined;
}

const unlessNone = <T>(list: T[]) => (list.length > 0 ? list : undefined);

/** Many documents give a JSON example as its text. */
function unquoted(example: Value): Value {
  try {
    return typeof example === 'string' && /^\s*[[{]/.test(example)
      ? parseJson(example, defaultLimits.nesting)
      : example;
  } catch {
    return example;
  }
}

/** A template that gives exactly this value. */
function literal(value: Value): Value {
  if (typeof value === 'string') return value.replaceAll('${{', () => LITERAL_BRACES);
  if (Array.isArray(value)) return value.map(literal);
  return isRow(value) ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, literal(inner)])) : value;
}
