import * as z from 'zod';
import { headerName } from '../../../connections/http/options.ts';
import { readOptions } from '../../../formats/options.ts';
import { anyValue, valueMap } from '../../../pipeline/specs.ts';
import { delay } from '../../../values/units.ts';
import { formatOption } from '../../file-path.ts';
import { connectionOption } from '../connection-option.ts';
import { intoOption } from '../results.ts';
import { allowedHost } from './hosts.ts';

export const methods = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;

const name = z.string().min(1).optional();

const paging = z
  .strictObject({
    offset: name.describe('The query parameter for the number of records to skip.'),
    page: name.describe('The query parameter for the number of a page.'),
    cursor: name.describe('The query parameter that takes what `next` finds.'),
    link: z.literal(true).optional().describe('Follows the `Link` header, or the URL that `next` finds.'),
    next: name.describe('The path in a reply to the next cursor or URL.'),
    first: z.int().min(0).optional().describe('The first offset or page. Default: 0 for an offset, 1 for a page.'),
    limit: name.describe('The query parameter for the size of a page.'),
    size: z.int().positive().optional().describe('The size to ask for. A server may give fewer.'),
    total: name.describe('The path in a reply to the number of all records. It saves asking for an empty page.'),
  })
  .refine(
    ({ offset, page, cursor, link }) => [offset, page, cursor, link].filter(Boolean).length === 1,
    'expected exactly one of offset, page, cursor and link',
  )
  .refine(({ cursor, next }) => !cursor || next, '"cursor" needs "next", the path to the next cursor in a reply')
  .refine(({ offset, page, next }) => !(next && (offset || page)), '"next" goes with "cursor" or "link"')
  .refine(({ limit, size }) => !limit === !size, '"limit" names the parameter and "size" is its value; give both');

export type Paging = z.output<typeof paging>;

const attempts = z.int().min(1).max(100);

const retry = z.strictObject({
  attempts: attempts.default(3).describe('Tries in all, the first included.'),
  delay: delay.prefault('250ms').describe('The pause before the second. A longer `Retry-After` wins.'),
  backoff: z.number().min(1).default(2).describe('What each pause is multiplied by.'),
});

export type Retry = z.output<typeof retry>;

const url = z
  .string()
  .min(1)
  .describe("A URL, or a path to add to the connection's. Values in it are percent-encoded.");

export const longOptions = z.strictObject({
  connection: connectionOption.optional(),
  url: url.optional(),
  method: z.enum(methods).optional().describe('Default: POST if there is a body, and else GET.'),
  query: valueMap.optional().describe('Query parameters. A null is left out, and a list repeats its name.'),
  headers: z.record(headerName, anyValue).optional().describe('Request headers. A null is left out.'),
  body: anyValue.optional().describe('Text is sent as it is. Anything else is JSON, or what `Content-Type` names.'),
  spec: name.describe('An OpenAPI document: a file in `resources`, a URL, or a path on the connection.'),
  operation: name.describe('With `spec`, in place of `url`: an operationId, or a method and path such as `GET /jobs`.'),
  parameters: valueMap.optional().describe("The operation's parameters, wherever each of them goes."),
  format: formatOption.describe("The reply's format. Default: by its content type."),
  ...readOptions,
  into: intoOption,
  paginate: z
    .union([z.literal('link').transform((): Paging => ({ link: true })), paging])
    .optional()
    .describe('How to ask for further pages.'),
  timeout: delay.optional().describe('How long one try may take. Default: `limits.idleUpstream`.'),
  retry: z
    .union([attempts.transform((attempts) => retry.parse({ attempts })), retry])
    .optional()
    .describe('Tries again after a time-out, a lost connection, 429 or 5xx. A number is `attempts`.'),
  idempotencyKey: z
    .union([z.literal(true), z.string().min(1)])
    .optional()
    .describe(
      'Sends `Idempotency-Key`, without which no POST or PATCH is repeated. `true` derives it from the record.',
    ),
  fallback: anyValue.optional().describe('The result to use if the call fails.'),
  concurrency: z.int().min(1).max(256).default(1).describe('Calls at one time. Records keep their order.'),
  allow: z
    .array(allowedHost)
    .default([])
    .describe('Further hosts that a computed URL, a redirect or a page link may lead to, such as `*.example.com`.'),
});

export const httpOptions = z.union([url.transform((url) => longOptions.parse({ url })), longOptions]);

export type HttpOptions = z.output<typeof longOptions>;
