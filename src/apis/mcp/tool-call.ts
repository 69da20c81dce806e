import { Readable } from 'node:stream';
import { suggest } from '../../source/suggest.ts';
import type { FieldError } from '../../values/data-error.ts';
import { toJson } from '../../values/json.ts';
import { getField, isRow, type Row, type Value } from '../../values/value.ts';
import type { Api } from '../api.ts';
import type { Call, Host, Reply } from '../call.ts';
import { badFields, refusal } from '../problem-document.ts';
import { type Tool, type ToolBody, transportHeader } from './tools.ts';

const asText = (value: Value) => (typeof value === 'string' ? value : toJson(value));
const asTexts = (value: Value) => (Array.isArray(value) ? value : [value]).map(asText);

/** Every byte, since even a plain word could spell another route: "new" in /items/{code} is not /items/new. */
const encodeWhole = (text: string) => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');

/** These headers of the MCP request would change the form of the answer. */
const notPassedOn = /^(?:accept|if-.*|cache-control)$/;

/** Makes the request that a tool stands for, as the caller of `outer`. Throws a `DataError` if none can be made. */
export async function callTool(api: Api, tool: Tool, given: Row, outer: Call, host: Host): Promise<Reply> {
  const { endpoint } = tool;
  const errors = faultsOf(tool, given);
  if (errors.length > 0) throw badFields(errors);

  const inPath = new Map<string, string>();
  const query = new URLSearchParams();
  const headers = new Map([['authorization', outer.header('authorization')]]);
  for (const [argument, input] of tool.inputs) {
    const value = getField(given, argument);
    if (value === null) continue;
    const texts = input.explode ? asTexts(value) : [asTexts(value).join(',')];
    for (const text of texts) {
      if (input.in === 'path') inPath.set(input.name, encodeWhole(text));
      else if (input.in === 'query') query.append(input.name, text);
      else headers.set(input.name.toLowerCase(), text);
    }
  }
  const content = Buffer.from(tool.body && given.body !== undefined ? encodeBody(tool.body, given.body) : '');
  headers.set('content-length', String(content.length));
  if (tool.body) headers.set('content-type', `${tool.body.contentType}; charset=utf-8`);

  const path = endpoint.path.replace(/\{([^{}]+)\}/g, (_, name) => inPath.get(name) ?? '');
  const isPassedOn = (name: string) => !transportHeader.test(name) && !notPassedOn.test(name);
  const call: Call = {
    method: endpoint.method,
    path: `/api/${api.namespace}${path}`,
    search: query.toString(),
    header: (name) => headers.get(name) ?? (isPassedOn(name) ? outer.header(name) : undefined),
    body: Readable.from([content]),
    address: () => outer.address(),
    onGone: (listener) => outer.onGone(listener),
    user: null,
    get endpoint() {
      return endpoint;
    },
    // The router names its choice before it runs it. Whatever a value holds, no other endpoint may run.
    set endpoint(chosen) {
      if (chosen !== endpoint) throw refusal(400, 'these values would make the path of another endpoint');
    },
  };
  outer.endpoint = endpoint;
  return api.dispatch(call, path, host);
}

/** Only what keeps a request from being written. The endpoint checks the rest. */
function faultsOf({ inputs, body }: Tool, given: Row): FieldError[] {
  const names = [...inputs.keys(), ...(body ? ['body'] : [])];
  const errors = Object.keys(given)
    .filter((name) => !names.includes(name))
    .map((field) => ({ field, message: `is not an argument of this tool${suggest(field, names)}` }));
  for (const [field, input] of inputs) {
    const value = getField(given, field);
    const text = value === null ? '' : asTexts(value).join(',');
    if (input.in === 'path' && text === '') errors.push({ field, message: 'is required' });
    if (input.in === 'headers' && /\p{Cc}/u.test(text)) errors.push({ field, message: 'must be one line of text' });
  }
  if (body?.kind === 'form' && given.body !== undefined && !isRow(given.body)) {
    errors.push({ field: 'body', message: 'must be an object' });
  }
  return errors;
}

function encodeBody({ kind }: ToolBody, value: Value): string {
  if (kind === 'json') return toJson(value);
  if (kind !== 'form' || !isRow(value)) return asText(value);
  const form = new URLSearchParams();
  for (const [name, field] of Object.entries(value)) {
    if (field !== null) for (const text of asTexts(field)) form.append(name, text);
  }
  return form.toString();
}
