import { RunFailure } from '../pipeline/failure.ts';
import { andThen, type Maybe } from '../pipeline/flow.ts';
import { answerer } from './answerer.ts';
import { fileParameters } from './assignment.ts';
import { type Body, type BodyDeclaration, bodyReader, noBody } from './body.ts';
import type { Call, Host, Reply } from './call.ts';
import type { Endpoint } from './endpoint.ts';
import { guarded } from './guard.ts';
import { type InputValues, inputsReader } from './inputs.ts';
import { compress } from './negotiate.ts';
import { problem } from './problem-document.ts';
import { forRequests } from './read-only.ts';
import { declaredLength, tooLarge } from './receive.ts';
import { failureReply } from './reply.ts';
import type { Responder } from './responder.ts';

/** `path` holds the values of the route's parameters, still percent-encoded. */
export type Handler = (call: Call, path: readonly string[], host: Host) => Maybe<Reply>;

const undeclaredBody: BodyDeclaration = { required: false, contentType: ['application/json'], schema: undefined };

/** A request's way: who calls, whether it is valid, its answer (from the cache, if it may be), and its encoding. */
export function handlerOf(endpoint: Endpoint): Handler {
  const { settings, responder, workspace } = endpoint;
  if (!responder || workspace?.unfinished) {
    return guarded(settings, false, () => problem(501, 'this endpoint is declared, but not written yet'));
  }
  const readInputs = inputsReader(endpoint.inputs, endpoint.schemas);
  const readBody = bodyReaderOf(endpoint, responder);
  const valuesOf = responder.values;
  const answer = answerer(endpoint, responder);
  const fail = (error: unknown, host: Host) => failureReply(endpoint, RunFailure.from(error), host.services.log);

  function proceed(call: Call, { path, query, headers }: InputValues, body: Body, host: Host): Maybe<Reply> {
    try {
      const values = valuesOf({ call, path, query, headers, body: body.value }, body, host.services);
      return andThen(answer(call, values, body, host), (reply) => compress(reply, call));
    } catch (error) {
      body.uploads?.discard();
      return fail(error, host);
    }
  }

  return guarded(settings, responder.use.reads('user'), (call, path, host) => {
    try {
      const inputs = readInputs(call, path);
      const body = readBody(call, host.services);
      if (!(body instanceof Promise)) return proceed(call, inputs, body, host);
      return body.then(
        (read) => proceed(call, inputs, read, host),
        (error) => fail(error, host),
      );
    } catch (error) {
      return fail(error, host);
    }
  });
}

function bodyReaderOf(
  { at, body, method, schemas: all, workspace }: Endpoint,
  { use }: Responder,
): ReturnType<typeof bodyReader> {
  if (method === 'GET' || method === 'HEAD') return () => noBody;
  const whole = use.reads('body');
  const declared = body ?? (whole || (workspace && method !== 'DELETE') ? undeclaredBody : undefined);
  if (declared) {
    const { schema, schemas } = forRequests(at, declared.schema, all);
    return bodyReader({ ...declared, schema }, schemas, {
      whole,
      fileParameters: workspace && fileParameters(workspace),
    });
  }
  return (call, { limits }) => {
    if ((declaredLength(call) ?? 0) > limits.body) throw tooLarge(limits, 'body');
    return noBody;
  };
}
