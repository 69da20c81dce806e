import * as z from 'zod';
import { defineTrigger } from '../trigger.ts';

export const job = defineTrigger({
  name: 'job',
  summary: 'Fires when a job ends, whatever submitted it. Its message is `{ job, error }`.',
  options: z.strictObject({
    workspace: z.string().min(1).describe('The workspace whose jobs to follow.'),
    status: z
      .array(z.enum(['success', 'failure', 'cancelled']))
      .min(1)
      .default(['success'])
      .describe('The ends that count.'),
  }),
  message: { job: 'any', error: 'any' },
  link(options, at, around) {
    const name = around.workspace(at.at('workspace'))?.name;
    return {
      complete: (given) => ({ job: null, error: null, ...given }),
      follows: ({ repository, workspace }, status) =>
        `${repository}/${workspace}` === name && options.status.some((wanted) => wanted === status),
    };
  },
});
