import { createHash, randomUUID } from 'node:crypto';
import { compileText } from '../../../expression/template.ts';
import { headerText } from '../../../pipeline/response.ts';
import type { Run } from '../../../pipeline/run.ts';
import { uses } from '../../../pipeline/specs.ts';
import type { Linker } from '../../../pipeline/step.ts';
import { invalid } from '../../../values/data-error.ts';
import { toJson } from '../../../values/json.ts';
import type { Row } from '../../../values/value.ts';
import { outermost } from '../connection-option.ts';

const counts = new WeakMap<Run, Map<string, number>>();

const requests = new WeakMap<Run, string>();

/** The same for a job or a command that is run again. A request is never run again, and an equal one is a new order. */
function occasion(root: Run): number | string | null {
  const { job, source } = root.request;
  if (job !== undefined || source !== 'api') return job ?? null;
  const id = requests.get(root) ?? randomUUID();
  requests.set(root, id);
  return id;
}

/** Equal records are still separate records, so each after the first gets a number. */
function numbered(run: Run, key: string): string {
  const root = outermost(run);
  const used = counts.get(root) ?? new Map<string, number>();
  const count = (used.get(key) ?? 0) + 1;
  counts.set(root, used.set(key, count));
  return count === 1 ? key : `${key}.${count}`;
}

/** Compiles `idempotencyKey`. A derived key rests on a record's content, since a rerun may meet it at another position. */
export function compileKey({ at: step, rowNames }: Linker): ((run: Run, row: Row) => string) | undefined {
  const at = step.at('idempotencyKey');
  if (at.value === undefined) return undefined;
  if (at.value === true) {
    return (run, row) => {
      const { workspace, params } = run.request;
      const identity = toJson([occasion(outermost(run)), workspace.name, step.path.join('.'), params, row]);
      return numbered(run, createHash('sha256').update(identity).digest().toString('hex', 0, 16));
    };
  }
  const template = compileText(at, rowNames);
  if (template.constant)
    at.error('a key must differ for each record; write true, or an expression such as ${{ row.id }}');
  return (run, row) => {
    const key = headerText(template.evaluate(run.scope, row));
    if (key === '') throw invalid('idempotencyKey is empty');
    return uses(template, 'row') ? key : numbered(run, key);
  };
}
