import type { Headers, HttpRequest } from '../../../connections/http/exchange.ts';
import type { Scope } from '../../../expression/scope.ts';
import { compileTemplate, toText } from '../../../expression/template.ts';
import { formatOfMediaType } from '../../../formats/formats.ts';
import { json } from '../../../formats/json.ts';
import { toRecords } from '../../../pipeline/render.ts';
import { headerText } from '../../../pipeline/response.ts';
import type { Linker } from '../../../pipeline/step.ts';
import { invalid } from '../../../values/data-error.ts';
import { toJson } from '../../../values/json.ts';
import { isRow, type Row, type Value } from '../../../values/value.ts';
import type { Target } from './target.ts';
import { addQuery, encodePairs } from './url.ts';

const framing = /^(?:host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;

export const entriesOf = (value: Value) => (isRow(value) ? Object.entries(value) : []);

export function mediaTypeOf(contentType: string | undefined): string {
  return contentType?.split(';')[0]?.trim().toLowerCase() ?? '';
}

/** Compiles `query`, `headers` and `body`. */
export function compileRequest({ at, rowNames }: Linker) {
  const query = compileTemplate(at.at('query'), rowNames);
  const given = compileTemplate(at.at('headers'), rowNames);
  const body = at.at('body').value === undefined ? undefined : compileTemplate(at.at('body'), rowNames);
  for (const [name, header] of at.at('headers').entries()) {
    if (framing.test(name)) header.error(`${name} is set by the request itself`, 'key');
  }

  return (target: Target, scope: Scope, row: Row, base: URL | undefined): HttpRequest => {
    const { url, headers: parameters } = target.locate(scope, row, base);
    addQuery(url, encodePairs(entriesOf(query.evaluate(scope, row))));
    const headers: Headers = {};
    for (const [name, value] of [...parameters, ...entriesOf(given.evaluate(scope, row))]) {
      if (value !== null && !framing.test(name)) headers[name.toLowerCase()] = headerText(toText(value));
    }
    const content = body?.evaluate(scope, row) ?? null;
    if (content === null) return { method: target.method, url, headers };
    headers['content-type'] ??=
      typeof content === 'string' ? 'text/plain; charset=utf-8' : (target.contentType ?? 'application/json');
    return { method: target.method, url, headers, body: encodeBody(content, mediaTypeOf(headers['content-type'])) };
  };
}

function encodeBody(value: Value, type: string): string | Uint8Array {
  if (typeof value === 'string') return value;
  if (type === 'application/x-www-form-urlencoded') return encodePairs(entriesOf(value));
  const format = formatOfMediaType(type);
  if (format === json) return toJson(value);
  if (!format) throw invalid('a body of this content type must be given as text');
  const writer = format.writer({});
  return Buffer.concat([writer.write(toRecords(value)), writer.end()].map((piece) => Buffer.from(piece)));
}
