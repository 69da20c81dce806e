import * as z from 'zod';
import { compileTemplate } from '../expression/template.ts';
import { writeOptions } from '../formats/options.ts';
import { type Answer, type Bid, type Content, type Head, isUnbeatable } from '../pipeline/answer.ts';
import { type Flow, inBatches } from '../pipeline/flow.ts';
import { compileHead, responseOptions } from '../pipeline/response.ts';
import { Spool } from '../pipeline/spool.ts';
import { defineStep, type Linker, type Plan } from '../pipeline/step.ts';
import type { Cursor } from '../source/cursor.ts';
import { DataError } from '../values/data-error.ts';
import { toJson } from '../values/json.ts';
import type { Row } from '../values/value.ts';

/** An answer is held whole up to about this many bytes, so that most failures can still set the status. */
const HELD_BYTES = 4 * 2 ** 20;

const spec = z.strictObject({
  ...responseOptions,
  one: z.boolean().optional().describe('Answers with the first record alone, or 404 if there is none.'),
  ...writeOptions,
});

export const respond = defineStep({
  name: 'respond',
  summary: 'Answers with the records, and passes them on. `body` and `headers` may use `rows`, and `row`, the first.',
  options: spec,
  example: {
    input: [{ code: 'A1' }, { code: 'B2' }],
    steps: `
- respond:
    body:
      count: \${{ rows.length }}
      first: \${{ row.code }}`,
    output: { count: 2, first: 'A1' },
  },
  link: answering,
});

/** What `respond: {}` would do at this place. */
export function plainAnswer(at: Cursor): Plan {
  return answering({}, { at: at.holding({}), rowNames: {} });
}

function answering(
  { status: _status, headers: _headers, format: _format, body: written, one, ...options }: z.output<typeof spec>,
  { at, rowNames }: Pick<Linker, 'at' | 'rowNames'>,
): Plan {
  const names = { ...rowNames, rows: 'any' as const };
  const head = compileHead(at, names, options);
  const body = written === undefined ? undefined : compileTemplate(at.at('body'), names);
  const usesRows = [...head.references, ...(body?.references ?? [])].some(([name]) => name === 'rows');
  const firstOnly = !usesRows && (one || body !== undefined || head.status === 204);
  const isError = head.status === undefined ? undefined : head.status >= 400;

  return {
    effects: true,
    start(run, out) {
      let rows: Row[] = [];
      let bytes = 0;
      let spool: Spool | undefined;
      let overflow: ((batch: readonly Row[]) => Flow) | undefined;

      function content(first: Row | null): Content {
        if (body) return { value: body.evaluate(run.scope, first) };
        const batches = spool?.batches();
        spool = undefined;
        return batches ? { batches } : one ? { value: first } : { rows };
      }

      function evaluateHead(): Head {
        run.scope.rows = rows;
        try {
          return head.evaluate(run.scope, rows[0] ?? null);
        } catch (error) {
          throw out.failure(error);
        }
      }

      function answer(): Answer {
        const first = rows[0] ?? null;
        try {
          if (one && !first) throw new DataError('notFound', 'nothing was found', { status: 404 });
          const { status, headers, format } = evaluateHead();
          return { status, headers, format, options, content: status === 204 ? undefined : content(first) };
        } catch (error) {
          throw out.failure(error);
        }
      }

      const bid: Bid = { isError, hasRecords: () => rows.length > 0, evaluateHead, answer };
      run.bids.push(bid);

      /** Sends the answer as it comes if it is sure to win, and else keeps it on disk. */
      async function spill(): Promise<void> {
        const held = rows;
        rows = held.slice(0, 1);
        const early = isUnbeatable(bid, run.bids) && !run.request.workspace.transaction ? evaluateHead() : undefined;
        if (early?.status === 204) overflow = () => {};
        else if (early) overflow = run.stream(early);
        else {
          const file = await Spool.open();
          spool = file;
          run.onEnd(() => spool?.close());
          overflow = (batch) => file.add(batch);
        }
        await inBatches(held, overflow);
      }

      return {
        batch(batch) {
          out.sendAll(batch);
          if (overflow) return overflow(batch);
          const isFirst = rows.length === 0;
          if (isFirst) rows = batch.slice(0, firstOnly ? 1 : undefined);
          if (isFirst || firstOnly) return;
          rows.push(...batch);
          if (usesRows) return;
          bytes += batch.length * toJson(batch[0] ?? null).length;
          if (bytes > (run.request.hold ?? HELD_BYTES)) return spill();
        },
      };
    },
  };
}
