import type { HttpRequest } from '../../../connections/http/exchange.ts';
import { http as httpKind } from '../../../connections/http/http.ts';
import { isPassing } from '../../../connections/waiting.ts';
import { compileTemplate } from '../../../expression/template.ts';
import type { Maybe } from '../../../pipeline/flow.ts';
import { defineStep, type Linker } from '../../../pipeline/step.ts';
import { DataError } from '../../../values/data-error.ts';
import { fieldWriter } from '../../../values/fields.ts';
import type { Row } from '../../../values/value.ts';
import { compileConnection } from '../connection-option.ts';
import { type Result, resultSender } from '../results.ts';
import { Caller, isRepeatable } from './caller.ts';
import { compileKey } from './idempotency.ts';
import { callInOrder } from './in-order.ts';
import { type HttpOptions, httpOptions } from './options.ts';
import { compilePaging } from './paging.ts';
import { ReplyReader } from './reply.ts';
import { compileRequest } from './request.ts';
import { compileSpec } from './spec.ts';
import { compileUrl, type Target } from './target.ts';

export const http = defineStep({
  name: 'http',
  summary: 'Calls a web service for each record, and replaces the record with the reply. An empty reply passes it on.',
  options: httpOptions,
  example: {
    needs: 'an http connection named crm',
    input: [{ id: 7 }],
    steps: `
- http:
    connection: crm
    url: /customers/\${{ row.id }}
    retry: 3
    into: customer`,
    output: [{ id: 7, customer: { name: 'Ana' } }],
  },
  link(options, linker) {
    const { at, rowNames } = linker;
    const connection = options.connection === undefined ? undefined : compileConnection(linker, [httpKind]);
    const aim = options.spec === undefined ? compileUrl(options, linker) : compileSpec(options.spec, options, linker);
    const requestOf = compileRequest(linker);
    const keyOf = compileKey(linker);
    const pages = options.paginate && compilePaging(options.paginate);
    const fallback = options.fallback === undefined ? undefined : compileTemplate(at.at('fallback'), rowNames);
    const into = options.into === undefined ? undefined : fieldWriter(options.into);
    const method = typeof aim === 'object' ? aim.method : undefined;
    checkCombination(options, method, linker);
    if (!aim) return undefined;
    const targetOf = typeof aim === 'function' ? aim : () => aim;

    return {
      // Until a fetched spec is read, only the operation's name can show that it just reads.
      effects: !/^(?:GET|HEAD)\b/.test(method ?? options.operation ?? ''),
      start(run, out) {
        const { files, limits, log } = run.services;
        const service = connection?.(run);
        const reader = new ReplyReader(options, limits);
        let made: Caller | undefined;
        let aimed: Maybe<Target> | undefined;

        async function* call(row: Row): AsyncGenerator<Result> {
          const key = keyOf?.(run, row);
          made ??= new Caller(run, options, service?.());
          const caller = made;
          // No fallback hides a request that cannot be made, or replaces records that have gone on.
          let covers: (error: unknown) => boolean = isPassing;
          try {
            aimed ??= targetOf(caller, files);
            const target = await aimed;
            const request = requestOf(target, run.scope, row, caller.base);
            if (key !== undefined) request.headers['idempotency-key'] = key;
            covers = () => true;
            const send = (next: HttpRequest) => caller.call(next, target.home, Boolean(pages ?? into));
            const pager = { call: send, reader, hasRecordsPath: Boolean(options.records), mostPages: limits.pages };
            for await (const result of pages ? pages(request, pager) : reader.results(await send(request))) {
              if (!into && 'rows' in result && result.rows.length > 0) covers = () => false;
              yield result;
            }
          } catch (error) {
            if (!fallback || !(error instanceof DataError) || !covers(error)) throw error;
            log.write('warn', `http used its fallback: ${error.message}`);
            yield { value: fallback.evaluate(run.scope, row) };
          }
        }

        const take = resultSender(into, run, out, pages ? 1 : undefined);
        return { batch: (rows) => callInOrder(rows, options.concurrency, call, take, out) };
      },
    };
  },
});

function checkCombination(options: HttpOptions, method: string | undefined, { at }: Linker): void {
  for (const key of ['operation', 'parameters'] as const) {
    if (options[key] !== undefined && options.spec === undefined) at.at(key).error(`"${key}" needs a "spec"`, 'key');
  }
  const hasKey =
    options.idempotencyKey || Object.keys(options.headers ?? {}).some((name) => /^idempotency-key$/i.test(name));
  if (options.retry && method && !isRepeatable(method) && !hasKey) {
    at.at('retry').warn(`a ${method} is never repeated without "idempotencyKey", so this does nothing`, 'key');
  }
}
