import * as z from 'zod';
import { compileText } from '../expression/template.ts';
import { shortFor } from '../pipeline/specs.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';

const message = z.string().describe('The message.');

export const log = defineStep({
  name: 'log',
  summary: 'Logs a message for each record, and passes it on.',
  options: z.union([
    message,
    z.strictObject({ message, level: z.enum(['info', 'warn', 'error']).default('info').describe('How grave it is.') }),
  ]),
  example: { input: [{ code: 'A1' }], steps: '- log: Priced ${{ row.code }}', output: [{ code: 'A1' }] },
  link(options, { at, rowNames }) {
    const text = compileText(shortFor(at, 'message'), rowNames).evaluate;
    const level = typeof options === 'string' ? 'info' : options.level;
    return {
      effects: true,
      gives: asGiven,
      start: ({ scope, services, request }, out) => ({
        each(row) {
          services.log.write(level, text(scope, row), { workspace: request.workspace.name });
          out.send(row);
        },
      }),
    };
  },
});
