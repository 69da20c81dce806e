import * as z from 'zod';
import { condition, valueMap } from '../pipeline/specs.ts';
import { duration } from '../values/units.ts';

const source = z.string().min(1);

export const retrySpec = z.strictObject({
  attempts: z.int().min(1).max(1000).default(3).describe('How many tries there are, the first included.'),
  delay: duration.prefault('5s').describe('The wait before the second try.'),
  backoff: z.number().min(1).default(1).describe('Each further wait is this many times the one before, up to a day.'),
});

export const triggerKeys = { description: z.string().optional().describe('What the trigger is for.') };

export function actionSpec(step: z.ZodType) {
  return z.strictObject({
    description: z.string().optional().describe('What the action is for.'),
    from: z
      .union([source, z.array(source).min(1)])
      .describe('What it reads: a trigger, `<action>` (success), `<action>.failure`, `<action>.<port>` or a list.'),
    when: condition.optional().describe('A message that does not meet this condition goes no further here.'),
    run: source.optional().describe('The workspace to run for each message. It may be computed.'),
    template: source.optional().describe('For a computed `run`: the workspace whose parameters and ports it shares.'),
    with: valueMap.optional().describe("The workspace's parameters."),
    steps: z.array(step).min(1).optional().describe('In place of `run`: steps, whose input record is the message.'),
    merge: source
      .optional()
      .describe('An upstream trigger or action. Sends one message when all that a message of it caused has ended.'),
    retry: retrySpec.optional().describe('Tries a failed job again before it counts as a failure.'),
    queue: source.optional().describe("The queue of its jobs. Default: that of the workspace's repository."),
  });
}

/** With the given specs inside. They are read one by one, so that a mistake in one hides none in another. */
export function automationSpec(trigger: z.ZodType, action: z.ZodType) {
  const name = z
    .string()
    .regex(/^[A-Za-z][\w-]*$/, 'a name starts with a letter, and holds only letters, digits, "_" and "-"');
  return z.strictObject({
    description: z.string().optional().describe('What the automation does.'),
    triggers: z.record(name, trigger).describe('What begins a run. Each has one kind.'),
    actions: z.record(name, action).describe('What is done with messages. Each has `run`, `steps` or `merge`.'),
  });
}
