import * as z from 'zod';
import { defineTrigger } from '../trigger.ts';

export const manual = defineTrigger({
  name: 'manual',
  summary: 'Fires only through the management API. Its message is the one that the caller sends.',
  options: z.strictObject({}),
  message: 'any',
  link: () => ({ complete: (given) => given }),
});
