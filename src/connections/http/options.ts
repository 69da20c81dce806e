import * as z from 'zod';

export const webUrl = z
  .string()
  .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'expected a URL such as https://example.com/v2');

export const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'not a valid name for a header');

const secret = z.string().min(1);

export const oauth2Options = z.strictObject({
  tokenUrl: webUrl.describe('Where tokens are issued.'),
  clientId: z.string().min(1).describe('The name of the client.'),
  clientSecret: secret.describe('Its secret.'),
  scope: z.string().optional().describe('The scopes to ask for, with spaces between them.'),
  audience: z.string().optional().describe('The API that the token is for, where the issuer asks.'),
  send: z
    .enum(['header', 'body'])
    .default('header')
    .describe('Whether the issuer takes the name and secret in a Basic header, or in the form.'),
});

const auth = z
  .strictObject({
    bearer: secret.optional().describe('A token.'),
    basic: z
      .strictObject({
        user: z.string().describe('The name to sign in with.'),
        password: z.string().default('').describe('Its password.'),
      })
      .optional()
      .describe('A name and a password.'),
    oauth2: oauth2Options.optional().describe('Client credentials. All runs share one token.'),
  })
  .refine((ways) => Object.keys(ways).length === 1, 'expected one of bearer, basic and oauth2');

export const httpOptions = z
  .strictObject({
    url: webUrl.optional().describe("Where the service is. A step's `url` is added to it."),
    self: z
      .enum(['admin', 'operator', 'viewer'])
      .optional()
      .describe('In place of `url` and `auth`: this server itself, called in this role.'),
    auth: auth.optional().describe('How to sign in.'),
    headers: z.record(headerName, z.string()).default({}).describe('Sent with every request to the service.'),
  })
  .refine(({ url, self }) => (url === undefined) !== (self === undefined), 'expected either "url" or "self"')
  .refine(({ auth, self }) => !(auth && self), '"self" signs in by itself; remove "auth"');

export type HttpOptions = z.output<typeof httpOptions>;
