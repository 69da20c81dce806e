import { STATUS_CODES } from 'node:http';
import { Readable } from 'node:stream';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { formatSize } from '../../values/units.ts';
import type { Reply } from '../call.ts';
import type { Endpoint } from '../endpoint.ts';

/** A result is held in memory whole, and a model could not read more. */
const LARGEST_ANSWER = 2 ** 20;

function result(isError: boolean, ...texts: string[]): CallToolResult {
  return { content: texts.map((text) => ({ type: 'text', text })), isError };
}

/** The answer goes as text and never as parsed `structuredContent`, which would round large integers. */
export async function toolResult({ status, headers, body }: Reply, endpoint: Endpoint): Promise<CallToolResult> {
  const isRead = endpoint.method === 'GET';
  const isError = status >= 400;
  let text: string | undefined;
  try {
    text = await readAnswer(body, isRead);
  } catch {
    // The endpoint has logged the cause.
    return result(true, "The run failed partway through its answer; the server's log says why.");
  }
  const statusLine = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (text === undefined) {
    const tooLarge = `larger than ${formatSize(LARGEST_ANSWER)}, the most that a tool may return`;
    return isRead
      ? result(true, `The answer is ${tooLarge}. Ask for less, or call ${endpoint.key} over HTTP.`)
      : result(isError, `${statusLine}. The call ran to its end, but its answer is left out: it is ${tooLarge}.`);
  }
  const location = headers.location ? [`Location: ${headers.location}`] : [];
  return result(isError, text || statusLine, ...location);
}

/** Gives nothing if the answer is too large. Hanging up would cancel a write, so that is read to its end. */
async function readAnswer(body: Reply['body'], mayHangUp: boolean): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body instanceof Readable ? body : [body ?? '']) {
    length += Buffer.byteLength(chunk);
    if (length <= LARGEST_ANSWER) chunks.push(Buffer.from(chunk));
    else if (mayHangUp) break;
  }
  return length > LARGEST_ANSWER ? undefined : Buffer.concat(chunks).toString();
}
