import { createHash } from 'node:crypto';
import type { Headers, HttpRequest } from '../../../connections/http/exchange.ts';
import { toText } from '../../../expression/template.ts';
import { DataError, invalid } from '../../../values/data-error.ts';
import { fieldReader } from '../../../values/fields.ts';
import { toJson } from '../../../values/json.ts';
import { isRow, type Value } from '../../../values/value.ts';
import type { Result } from '../results.ts';
import { movedTo, type Received } from './caller.ts';
import type { Paging } from './options.ts';
import type { ReplyReader } from './reply.ts';
import { mediaTypeOf } from './request.ts';
import { withParameter } from './url.ts';

export interface Pager {
  call(request: HttpRequest): Promise<Received>;
  reader: ReplyReader;
  /** Whether the step says where a reply's records are. */
  hasRecordsPath: boolean;
  mostPages: number;
}

const digest = (text: string) => createHash('sha256').update(text).digest('base64').slice(0, 22);

export function compilePaging(paging: Paging) {
  const { offset, page, cursor, limit, size = null, first } = paging;
  const counter = offset ?? page;
  const [readNext, readTotal] = [paging.next, paging.total].map((path) =>
    path === undefined ? path : fieldReader(path),
  );

  function totalIn(document: Value): number {
    if (!readTotal) return Infinity;
    const total = Number((isRow(document) && toText(readTotal(document) ?? null)) || Number.NaN);
    if (Number.isNaN(total)) throw invalid(`\`total\`: the reply has no number at "${paging.total}"`);
    return total;
  }

  function linked(request: HttpRequest, reply: Received, document: Value): HttpRequest | undefined {
    const next = readNext ? isRow(document) && readNext(document) : nextLink(reply.header('link') ?? '');
    if (!next) return undefined;
    return cursor
      ? { ...request, url: withParameter(request.url, cursor, next) }
      : movedTo(request, toText(next), reply.url);
  }

  /** A page is asked for only once the one before has been taken. */
  return async function* pages(start: HttpRequest, pager: Pager): AsyncGenerator<Result> {
    const { reader, mostPages } = pager;
    const key = start.headers['idempotency-key'];
    const written = start.url.searchParams.get(counter ?? '') ?? '';
    const from = /^\d+$/.test(written) ? Number(written) : (first ?? (offset ? 0 : 1));
    const seen = new Set<string>();
    let request: HttpRequest | undefined = limit ? { ...start, url: withParameter(start.url, limit, size) } : start;
    let received = 0;
    let previous: string | undefined;

    for (let count = 0; request; count++) {
      if (count === mostPages) throw new DataError('failed', `there are more than ${mostPages} pages (limits.pages)`);
      if (counter)
        request = { ...request, url: withParameter(request.url, counter, from + (offset ? received : count)) };
      else if (seen.size === seen.add(digest(request.url.href)).size) throw loop('a page leads back to an earlier one');
      // A service would answer a repeated key with the first page again.
      const own: Headers =
        count > 0 && key && request.headers['idempotency-key'] ? { 'idempotency-key': `${key}-${count + 1}` } : {};
      const reply = await pager.call({ ...request, headers: { ...request.headers, ...own } });

      const batches = [];
      for await (const batch of reader.records(reply)) batches.push(batch);
      const length = batches.reduce((sum, { rows, rejected = [] }) => sum + rows.length + rejected.length, 0);
      const document =
        reply.bytes.length > 0 && (readNext || (readTotal && length > 0)) ? await reader.document(reply) : null;
      if (counter && length > 0) {
        if (!pager.hasRecordsPath && isObject(reply)) {
          throw invalid('a page is an object, not a list; set "records" to the path of its list');
        }
        const content = digest(toJson(batches.flatMap(({ rows }) => rows)));
        if (content === previous) throw loop(`the service ignores "${counter}", and sent the same page again`);
        previous = content;
      }
      received += length;
      // Servers cap the size of a page, so a short one is not the end.
      const isLast = length === 0 ? counter !== undefined : (offset ? from : 0) + received >= totalIn(document);
      request = isLast ? undefined : counter ? request : linked(request, reply, document);
      yield* batches.length > 0 ? batches : [{ rows: [] }];
    }
  };
}

const isObject = ({ header, bytes }: Received) =>
  mediaTypeOf(header('content-type')) === 'application/json' && /^\s*\{/.test(bytes.toString('latin1', 0, 64));
const loop = (reason: string) => new DataError('failed', `paging would never end: ${reason}`);

function nextLink(header: string): string | undefined {
  for (const [, url, parameters = ''] of header.matchAll(/<([^<>]*)>((?:"[^"]*"|[^<"])*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]*))/i.exec(parameters) ?? [];
    if ((quoted ?? bare)?.toLowerCase().split(' ').includes('next')) return url;
  }
  return undefined;
}
