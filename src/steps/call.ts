import * as z from 'zod';
import { type Answer, dropAnswer, type Outcome } from '../pipeline/answer.ts';
import { codeOfStatus, RunFailure } from '../pipeline/failure.ts';
import { andThen, type Flow } from '../pipeline/flow.ts';
import { bindParameters, compileArguments, isRequired } from '../pipeline/parameters.ts';
import { toRecords } from '../pipeline/render.ts';
import { Run } from '../pipeline/run.ts';
import { fieldName, shortFor, valueMap } from '../pipeline/specs.ts';
import { defineStep, type Output } from '../pipeline/step.ts';
import { DataError, invalid } from '../values/data-error.ts';
import { fieldWriter } from '../values/fields.ts';
import { copyRow, copyValue, type Row, setField, type Value } from '../values/value.ts';

const workspace = z.string().min(1).describe('The workspace, as `<repository>/<name>`.');

export const call = defineStep({
  name: 'call',
  summary:
    'Runs another workspace on each record, and replaces the record with its result. ' +
    'A run that fails, or answers with an error, rejects the record.',
  options: z.union([
    workspace,
    z.strictObject({
      workspace,
      with: valueMap.optional().describe('Its parameters.'),
      into: fieldName.optional().describe('Puts the result in this field instead.'),
    }),
  ]),
  example: {
    files: {
      'workspaces/shop/addTax.yaml':
        'parameters:\n  rate: { type: number }\nsteps:\n  - set:\n      tax: ${{ row.price * params.rate }}\n',
    },
    input: [{ price: 10 }],
    steps: `
- call:
    workspace: shop/addTax
    with: { rate: 0.2 }`,
    output: [{ price: 10, tax: 2 }],
  },
  link(options, linker) {
    const { at } = linker;
    const signature = linker.workspace(shortFor(at, 'workspace'));
    const given = compileArguments(at.at('with'), signature, linker.rowNames);
    if (!signature) return undefined;
    for (const [name, parameter] of signature.parameters) {
      if (isRequired(parameter) && !given.has(name))
        at.error(`${signature.name} needs the parameter "${name}"; set it under "with"`);
    }
    const into = typeof options !== 'string' && options.into !== undefined ? fieldWriter(options.into) : undefined;

    function start(run: Run, row: Row) {
      const { services } = run;
      const callee = services.workspace(signature?.name ?? '');
      if (!callee) throw new Error('a linked workspace is missing from its revision');
      if (run.depth >= services.limits.callDepth) {
        throw invalid(`workspaces call one another more than ${services.limits.callDepth} deep (limits.callDepth)`);
      }
      const values: Row = {};
      for (const [name, template] of given) setField(values, name, template.evaluate(run.scope, row));
      const params = bindParameters(callee, values, (name) => `parameter ${name}`);
      return new Run({ ...run.request, workspace: callee, params, input: [copyValue(row)], parent: run }).start();
    }

    function deliver(row: Row, result: Value, out: Output): void {
      if (!into) for (const record of toRecords(result ?? [])) out.send(record);
      else {
        const copy = copyRow(row);
        into(copy, result);
        out.send(copy);
      }
    }

    function accept(run: Run, out: Output, row: Row, outcome: Outcome): Flow {
      if (!outcome.ok) return refuse(run, out, row, outcome.failure);
      const { content, status } = outcome.answer;
      if (status >= 400) throw refusal(outcome.answer);
      if (!content) return deliver(row, null, out);
      if ('value' in content) return deliver(row, content.value, out);
      if ('rows' in content) return deliver(row, [...content.rows], out);
      return (async () => {
        const all: Row[] = [];
        try {
          for await (const rows of content.batches) {
            if (into) all.push(...rows);
            else out.sendAll(rows);
            await out.flush();
          }
        } catch (error) {
          // Records that have gone on cannot be taken back, so only a result that is held whole can be rejected.
          if (into && error instanceof RunFailure) return refuse(run, out, row, error);
          throw error;
        }
        if (into) deliver(row, all, out);
      })();
    }

    return {
      effects: true,
      start: (run, out) => ({ each: (row) => andThen(start(run, row), (outcome) => accept(run, out, row, outcome)) }),
    };
  },
});

/** A failure that nothing catches keeps the place inside the called workspace. */
function refuse(run: Run, out: Output, row: Row, failure: RunFailure): Flow {
  return andThen(run.deadline.checkpoint(), () => {
    if (!(failure.cause instanceof DataError)) throw failure;
    try {
      out.reject(row, failure.cause);
    } catch (uncaught) {
      failure.caller = RunFailure.from(uncaught).site;
      throw failure;
    }
  });
}

function refusal(answer: Answer): DataError {
  const { status } = answer;
  dropAnswer(answer);
  return new DataError(codeOfStatus(status), `the called workspace answered with status ${status}`, { status });
}
