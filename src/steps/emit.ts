import { identifier } from '../pipeline/specs.ts';
import { asGiven, defineStep } from '../pipeline/step.ts';
import { invalid } from '../values/data-error.ts';
import { toJson } from '../values/json.ts';

export const emit = defineStep({
  name: 'emit',
  summary:
    'Makes each record a message on a port of the action that runs this workspace, and passes it on. ' +
    'Messages leave only if the job succeeds. Outside an automation, or under `call`, it only passes records on.',
  options: identifier
    .refine((port) => port !== 'success' && port !== 'failure', 'every action has this port; choose another name')
    .describe('The name of the port.'),
  example: { input: [{ code: 'A1' }], steps: '- emit: InvoiceItem', output: [{ code: 'A1' }] },
  link: (port) => ({
    emits: port,
    effects: true,
    gives: asGiven,
    start({ request, services }, out) {
      const emitted = request.parent ? undefined : request.emitted;
      const most = services.limits.messages;
      return {
        each(row) {
          // Later steps may change the record in place, so it is written out now.
          if (emitted && emitted.push([port, toJson(row)]) > most)
            throw out.failure(invalid(`one job may emit at most ${most} messages (limits.messages)`));
          out.send(row);
        },
      };
    },
  }),
});
