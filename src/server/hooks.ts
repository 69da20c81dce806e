import { type Reply, withHeaders } from '../apis/call.ts';
import { identify, refusalFor } from '../apis/guard.ts';
import { asBodyFault, problem } from '../apis/problem-document.ts';
import { declaredLength, receive, tooLarge } from '../apis/receive.ts';
import { type Verifier, webhook } from '../connections/webhook.ts';
import { DataError } from '../values/data-error.ts';
import { parseJson } from '../values/json.ts';
import type { Row, Value } from '../values/value.ts';
import type { Route } from './route.ts';

/** A message is stored, so it holds no credential. */
const credential = /authorization|cookie|token|secret|password|signature|api-?key/;

/** Answers `/hooks/<automation>/<trigger>`, once the run's first jobs are on disk. */
export const hooks: Route = async (call, runtime, context) => {
  const { automation = '', trigger = '' } = context.req.param();
  const { conductor, services, revision } = runtime;
  const { limits } = services;
  const hook = revision.automations.get(automation)?.triggers.get(trigger)?.hook;
  if (!hook) return problem(404, 'there is no such webhook');
  const refusal = hook.security === 'public' ? undefined : refusalFor(hook.security, await identify(call, runtime));
  if (refusal) return refusal;
  if (call.method !== 'POST') return withHeaders(problem(405, 'a webhook takes POST'), { allow: 'POST' });
  if ((declaredLength(call) ?? 0) > limits.body) throw tooLarge(limits, 'body');
  const bytes = await receive(call.body, limits, (whole) => whole);
  const header = (name: string) => call.header(name);

  try {
    let verifier: Verifier | undefined;
    if (hook.connection !== undefined) {
      const { connection, release } = services.connect(hook.connection, [webhook]);
      // It holds nothing that closing would take away.
      release();
      verifier = connection;
      if (!verifier.verify(header, bytes, Date.now())) return problem(401, 'the signature is missing or not valid');
    }
    await conductor.ready();
    if (conductor.isStopped(automation)) return problem(409, 'this automation is stopped');

    const headers = Object.entries(context.env.incoming.headers).flatMap(([name, value]) =>
      credential.test(name) || name === verifier?.header ? [] : [[name, String(value)]],
    );
    const body = readBody(bytes, header('content-type') ?? '', limits.nesting);
    const message = { headers: Object.fromEntries(headers), query: fieldsOf(call.search), body };
    const firing = { automation, trigger, message, user: call.user?.name };
    const id =
      fromCaller(() => hook.identify?.(message)) ?? verifier?.deliveryOf(header, body) ?? header('idempotency-key');
    return accepted(id ? await conductor.deliver(firing, id) : { run: await conductor.fire(firing), duplicate: false });
  } catch (error) {
    if (!(error instanceof DataError) || error.code !== 'unavailable') throw error;
    throw error.disclosure ? error : new DataError('unavailable', error.message, { status: 503 });
  }
};

function accepted(delivery: { run: string; duplicate: boolean }): Reply {
  const headers = { 'content-type': 'application/json' };
  return { status: delivery.duplicate ? 200 : 202, headers, body: JSON.stringify(delivery) };
}

const fieldsOf = (encoded: string): Row => Object.fromEntries(new URLSearchParams(encoded));

function readBody(bytes: Buffer, type: string, nesting: number): Value {
  if (bytes.length === 0) return null;
  if (/^application\/x-www-form-urlencoded/i.test(type)) return fieldsOf(String(bytes));
  return /^[^;]*[/+]json\b/i.test(type) ? fromCaller(() => parseJson(String(bytes), nesting)) : String(bytes);
}

/** Whatever is wrong in what `read` reads is the caller's fault. */
function fromCaller<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw asBodyFault(error);
  }
}
