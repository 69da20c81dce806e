import * as z from 'zod';
import { defineStep } from '../pipeline/step.ts';
import { DataError } from '../values/data-error.ts';

export const todo = defineStep({
  name: 'todo',
  summary: 'Marks a workspace as unfinished. Its endpoints answer 501, and any other run of it fails.',
  options: z.string().describe('What is left to write.'),
  example: { steps: '- todo: Look the item up', error: 'not written yet: Look the item up' },
  link: (note) => ({
    start() {
      throw new DataError('failed', `not written yet: ${note}`);
    },
  }),
});
