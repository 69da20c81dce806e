import { compileCors } from '../../access/cors.ts';
import { isLoopback, originOf, parseUrl } from '../../access/urls.ts';
import { messageOf } from '../../values/data-error.ts';
import { parseJson } from '../../values/json.ts';
import { isRow, type Value } from '../../values/value.ts';
import type { Api } from '../api.ts';
import { type Call, type Host, type Reply, withHeaders } from '../call.ts';
import { visibleTo } from '../documentation/audience.ts';
import { problem } from '../problem-document.ts';
import { declaredLength, receive, tooLarge } from '../receive.ts';
import { answerMessage, protocolHeaders } from './protocol.ts';
import { toolsOf } from './tools.ts';

const PARSE_ERROR = -32_700;
const INVALID_REQUEST = -32_600;

/** MCP's streamable HTTP, without sessions. */
export async function serveMcp(api: Api, call: Call, host: Host): Promise<Reply> {
  const origin = call.header('origin');
  const { cors: spec } = api.spec;
  const cors = spec && compileCors({ ...spec, headers: spec.headers && [...spec.headers, ...protocolHeaders] });
  const granted = cors?.headers(origin) ?? {};
  if (origin !== undefined && !granted['access-control-allow-origin'] && !isOwn(origin, call, host)) {
    return problem(403, "this origin is not among the API's cors.origins");
  }
  if (cors && origin && call.method === 'OPTIONS') {
    const headers = cors.preflight(origin, ['POST'], call.header('access-control-request-headers'));
    return { status: 204, headers, body: null };
  }
  return withHeaders(await answer(api, call, host), { ...granted, 'cache-control': 'no-store' });
}

/** Agreeing with `Host` is not enough: so does a page whose name was pointed at this server (DNS rebinding). */
function isOwn(origin: string, call: Call, { services }: Host): boolean {
  const url = parseUrl(origin);
  if (!url) return false;
  return (
    originOf(url) === originOf(new URL(services.server.url)) || (isLoopback(url) && url.host === call.header('host'))
  );
}

async function answer(api: Api, call: Call, host: Host): Promise<Reply> {
  const tools = toolsOf(api);
  const visible = await visibleTo(
    call,
    api,
    tools.map(({ endpoint }) => endpoint),
    host,
  );
  if (!(visible instanceof Set)) return visible;
  if (call.method !== 'POST') return withHeaders(problem(405, 'this path takes POST'), { allow: 'POST' });

  const { limits } = host.services;
  if ((declaredLength(call) ?? 0) > limits.body) throw tooLarge(limits, 'body');
  const text = await receive(call.body, limits, String);
  let message: Value;
  try {
    message = parseJson(text, limits.nesting);
  } catch (error) {
    return protocolError(PARSE_ERROR, messageOf(error));
  }
  // The protocol has dropped batches, and one would multiply the bound on an answer.
  if (!isRow(message)) return protocolError(INVALID_REQUEST, 'send one JSON-RPC message in each request');
  return answerMessage(
    message,
    api,
    tools.filter(({ endpoint }) => visible.has(endpoint)),
    call,
    host,
  );
}

function protocolError(code: number, message: string): Reply {
  const body = JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } });
  return { status: 400, headers: { 'content-type': 'application/json' }, body };
}
