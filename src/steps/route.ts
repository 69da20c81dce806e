import * as z from 'zod';
import { compileCondition } from '../expression/template.ts';
import { condition, identifier } from '../pipeline/specs.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';

export const route = defineStep({
  name: 'route',
  summary: 'Sends each record to the first port whose condition it meets. Nothing leaves by the main port.',
  options: z.record(identifier, condition).describe('A condition for each port, in order.'),
  ports: { other: 'the records that meet no condition' },
  example: {
    input: [{ kg: 40 }, { kg: 2 }],
    steps: `
- id: size
  route:
    freight: row.kg > 30
    parcel: row.kg > 0
- from: size.freight
  set: { carrier: truck }`,
    output: [{ kg: 40, carrier: 'truck' }],
  },
  link(_, { at, rowNames }) {
    const rules = at.entries().map(([name, entry]) => {
      if (name === 'other' || name === 'rejected')
        entry.error(`every route has a port "${name}"; choose another name`, 'key');
      return { name, test: compileCondition(entry, rowNames).evaluate };
    });
    return {
      ports: rules.map(({ name }) => name),
      portsOnly: true,
      gives: asGiven,
      start({ scope }, out) {
        const branches = rules.map(({ name, test }) => ({ test, port: out.port(name) }));
        const other = out.port('other');
        return {
          each(row) {
            for (const { test, port } of branches) if (test(scope, row)) return port.send(row);
            other.send(row);
          },
        };
      },
    };
  },
});
