import * as z from 'zod';
import { securitySpec } from '../../access/spec.ts';
import { compileText } from '../../expression/template.ts';
import type { Row } from '../../values/value.ts';
import { defineTrigger } from '../trigger.ts';

const message = { headers: 'any', query: 'any', body: 'any' } as const;

export const webhook = defineTrigger({
  name: 'webhook',
  summary: 'Fires on a POST to `/hooks/<automation>/<trigger>`. Its message is `{ headers, query, body }`.',
  options: z.strictObject({
    security: securitySpec.optional().describe('Who may call. Default: an operator, or with `connection` any signer.'),
    connection: z.string().min(1).optional().describe('A connection of type `webhook`, which verifies the signature.'),
    id: z
      .string()
      .min(1)
      .optional()
      .describe("A delivery's id, from `headers`, `query` or `body`. Default: the sender's own, or `Idempotency-Key`."),
  }),
  message,
  link({ security, connection, id }, at, around) {
    around.rule(at.at('security'));
    if (connection !== undefined) around.connection(at.at('connection'), ['webhook']);
    const text = id === undefined ? undefined : compileText(at.at('id'), message);
    if (text?.constant) at.at('id').error('every delivery would have this id; compute it, as in ${{ body.id }}');
    return {
      complete: (given) => ({ headers: {}, query: {}, body: null, ...given }),
      hook: {
        security: security ?? (connection === undefined ? { roles: ['operator'] } : 'public'),
        connection,
        identify: text && ((delivery: Row) => text.evaluate({ ...delivery, $clock: Date.now }, null)),
      },
    };
  },
});
