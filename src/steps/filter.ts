import { compileCondition } from '../expression/template.ts';
import { condition } from '../pipeline/specs.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';

export const filter = defineStep({
  name: 'filter',
  summary: 'Keeps the records that meet a condition.',
  options: condition.describe('The condition, with or without `${{ }}`.'),
  ports: { failed: 'the records that do not meet it' },
  example: { input: [{ size: 1 }, { size: 2 }], steps: '- filter: row.size > 1', output: [{ size: 2 }] },
  link(_, { at, rowNames }) {
    const test = compileCondition(at, rowNames).evaluate;
    return {
      gives: asGiven,
      start({ scope }, out) {
        const failed = out.port('failed');
        return { each: (row) => (test(scope, row) ? out.send(row) : failed.send(row)) };
      },
    };
  },
});
