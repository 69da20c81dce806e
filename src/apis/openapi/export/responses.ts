import { generate } from '../../../expression/compiler/generate.ts';
import { hasExpression } from '../../../expression/template.ts';
import { formats } from '../../../formats/formats.ts';
import { toJson } from '../../../values/json.ts';
import type { Row, Value } from '../../../values/value.ts';
import type { DeclaredResponse, Endpoint } from '../../endpoint.ts';
import { declaredFor } from '../../responses.ts';
import {
  GENERATED,
  JSON_TYPE,
  LITERAL_BRACES,
  type Place,
  present,
  RESULTS,
  unlessEmpty,
  usualDescription,
} from '../document.ts';
import type { Components } from './components.ts';
import { locationHeader, type OwnError, ownErrors } from './own-parts.ts';

/** The operation's `responses`. An async endpoint answers 202, so what it declares stands beside them. */
export function responsesOf(endpoint: Endpoint, components: Components, place: Place): Row {
  const { async } = endpoint.settings;
  const problem = () => ({ 'application/problem+json': { schema: components.ownSchema('Problem') } });
  const errors = errorsOf(endpoint);
  const manual = manualAnswer(endpoint);

  function describe({ status, description, contentType, schema }: DeclaredResponse): Row {
    const answer = manual?.declared === status ? manual : undefined;
    const isError = !answer && !/^[123]/.test(status);
    const hasRecords = endpoint.workspace !== undefined && /^2(?!04)/.test(status);
    const isJson = schema !== undefined || hasRecords;
    const types = contentType ?? (answer?.type ? [answer.type] : isJson ? [JSON_TYPE] : []);
    const media = types.map((type) => {
      const root = [...place, async ? RESULTS : 'responses', status, 'content', type, 'schema'];
      const example =
        type === (types.find((candidate) => !candidate.includes('*')) ?? types[0]) ? answer?.example : undefined;
      return [type, present({ schema: schema === undefined ? undefined : components.schema(schema, root), example })];
    });
    const content: Row = Object.fromEntries(media);
    const isProblem = (isError && types.length === 0) || (!async && errors.has(status));
    return present({
      description: description ?? usualDescription(status),
      content: unlessEmpty(isProblem ? { ...content, ...problem(), ...content } : content),
    });
  }

  const declared: Row = Object.fromEntries(endpoint.responses.map((response) => [response.status, describe(response)]));
  const usual = manual?.declared ?? (endpoint.responses.some(({ status }) => /^[23d]/.test(status)) ? '' : '200');
  if (usual && !declared[usual]) {
    const response = { status: usual, description: undefined, contentType: undefined, schema: undefined };
    declared[usual] = { ...describe(response), [GENERATED]: true };
  }

  const responses: Row = async ? { 202: accepted(components) } : declared;
  for (const [status, { name, ...response }] of errors) {
    responses[status] ??= components.ownResponse(name, { ...response, content: problem() });
  }
  return async ? { responses, [RESULTS]: declared } : { responses };
}

function accepted(components: Components): Row {
  return components.ownResponse('Accepted', {
    description: 'The request is queued. Follow it at `statusUrl`, and get its answer from `resultUrl`.',
    headers: locationHeader,
    content: { [JSON_TYPE]: { schema: components.ownSchema('AcceptedRequest') } },
  });
}

/** Whether a body is read though none is declared. */
export function takesAnyBody({ body, workspace, responder, method }: Endpoint): boolean {
  if (body || method === 'GET' || method === 'HEAD') return false;
  return responder?.use.reads('body') || (workspace !== undefined && method !== 'DELETE');
}

function errorsOf(endpoint: Endpoint): Map<string, OwnError> {
  const { settings, responder, workspace, inputs } = endpoint;
  const isClosed = settings.security !== 'public';
  const answers = responder !== undefined && !workspace?.unfinished;
  const readsBody = answers && (endpoint.body !== undefined || takesAnyBody(endpoint));
  const runs = answers && workspace !== undefined;
  const waits = runs && !settings.async;
  const gives: Record<string, boolean> = {
    400: readsBody || (answers && inputs.length > 0),
    401: isClosed,
    403: typeof settings.security === 'object',
    413: readsBody,
    415: readsBody,
    429: isClosed || settings.rateLimit !== false,
    500: answers && !responder.constant,
    501: !answers,
    503: isClosed || runs,
    504: waits,
    default: waits,
  };
  return new Map(Object.entries<OwnError>(ownErrors).filter(([status]) => gives[status]));
}

/** What is known of a manual response before any request. `declared` is its key in `responses`. */
function manualAnswer(endpoint: Endpoint) {
  if (!endpoint.spec.respond) return undefined;
  const { status = 200, body, format } = endpoint.spec.respond;
  const declared = typeof status === 'number' ? (declaredFor(endpoint, status)?.status ?? String(status)) : 'default';
  if (body === undefined) return { declared, type: undefined, example: undefined };
  const value = constantValue(body);
  const named = formats.find(({ name }) => name === format)?.mediaTypes[0];
  const type = named ?? (typeof value === 'string' ? 'text/plain' : JSON_TYPE);
  return { declared, type, example: named && named !== JSON_TYPE ? undefined : value };
}

function constantValue(template: Value): Value | undefined {
  if (hasExpression(toJson(template).replaceAll(LITERAL_BRACES, ''))) return undefined;
  return generate(template, 'value').evaluate({ $clock: Date.now }, null);
}
