import { createMcpHandler, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import { RunFailure } from '../../pipeline/failure.ts';
import { unknown } from '../../source/suggest.ts';
import type { Row } from '../../values/value.ts';
import type { Api } from '../api.ts';
import type { Call, Host, Reply } from '../call.ts';
import { failureReply } from '../reply.ts';
import { callTool } from './tool-call.ts';
import { toolResult } from './tool-result.ts';
import type { Tool } from './tools.ts';

export const protocolHeaders = ['accept', 'content-type', 'mcp-protocol-version', 'mcp-method', 'mcp-name'];

/** Answers one JSON-RPC message. Nothing outlives it, so any replica may take the next. */
export async function answerMessage(
  message: Row,
  api: Api,
  tools: readonly Tool[],
  call: Call,
  host: Host,
): Promise<Reply> {
  const headers = protocolHeaders.flatMap((name): [string, string][] => {
    const value = call.header(name);
    return value === undefined ? [] : [[name, value]];
  });
  // A subscription would hold its connection open, with nothing ever to tell.
  const handler = createMcpHandler(() => toolServer(api, tools, call, host), { keepAliveMs: 0, maxSubscriptions: 0 });
  const request = new Request(host.services.server.url, { method: 'POST', headers });
  const response = await handler.fetch(request, { parsedBody: message });
  const type = response.headers.get('content-type');
  return {
    status: response.status,
    headers: type ? { 'content-type': type } : {},
    body: (await response.text()) || null,
  };
}

/** The SDK's low-level server, since its other one would validate and copy the arguments itself. */
function toolServer(api: Api, tools: readonly Tool[], call: Call, host: Host): Server {
  const instructions = [api.spec.summary, api.spec.description].filter(Boolean).join('\n\n');
  const server = new Server(
    { name: api.namespace, title: api.title, version: api.spec.version },
    { capabilities: { tools: {} }, ...(instructions && { instructions }) },
  );
  server.setRequestHandler('tools/list', () => ({ tools: tools.map((tool) => tool.listing()) }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) {
      const names = tools.map(({ name }) => name);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, unknown('tool', params.name.slice(0, 128), names));
    }
    // They are part of the message, which was parsed from JSON.
    const given = (params.arguments ?? {}) as Row;
    const reply = await callTool(api, tool, given, call, host).catch((error) =>
      failureReply(tool.endpoint, RunFailure.from(error), host.services.log),
    );
    return toolResult(reply, tool.endpoint);
  });
  return server;
}
