import * as z from 'zod';
import { compileText } from '../expression/template.ts';
import { codeOfStatus } from '../pipeline/failure.ts';
import { compileInteger, computedInteger, shortFor } from '../pipeline/specs.ts';
import { defineStep } from '../pipeline/step.ts';
import { DataError } from '../values/data-error.ts';

const message = z.string().describe('Why it failed.');

export const fail = defineStep({
  name: 'fail',
  summary: 'Fails the run if any record arrives.',
  options: z.union([
    message,
    z.strictObject({
      message: message.default('the request was refused'),
      status: computedInteger(400, 599)
        .optional()
        .describe(
          "Answers an API's caller with this status and the message. Without it, only the log has the message.",
        ),
    }),
  ]),
  example: {
    input: [{ code: 'A1', stock: 0 }],
    steps: `
- filter: row.stock == 0
- fail:
    status: 409
    message: \${{ row.code }} is sold out`,
    error: 'A1 is sold out',
  },
  link(options, { at, rowNames }) {
    const text = compileText(
      shortFor(at, 'message').holding(typeof options === 'string' ? options : options.message),
      rowNames,
    );
    const status =
      at.at('status').value === undefined ? undefined : compileInteger(at.at('status'), rowNames, 400, 599);
    return {
      effects: true,
      start: ({ scope }) => ({
        each(row) {
          const code = status?.evaluate(scope, row);
          throw new DataError(
            codeOfStatus(code ?? 500),
            text.evaluate(scope, row),
            code ? { status: code } : undefined,
          );
        },
      }),
    };
  },
});
