import { isIP } from 'node:net';
import * as z from 'zod';
import { delay, duration } from '../values/units.ts';
import { parsePasswordHash, tokenHashForm } from './credentials.ts';
import { isSecure, originOf, parseUrl } from './urls.ts';

const name = z.string().min(1);
const names = z.array(name);

/** Text that passes when `problemOf` has nothing to say about it. */
function checkedText(problemOf: (text: string) => string | undefined) {
  return z.string().superRefine((text, context) => {
    const message = problemOf(text);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

export const userSpec = z.strictObject({
  roles: names.default([]).describe('The roles that the user has: admin, operator, viewer, or names of your own.'),
  token: name.optional().describe("The user's token, from a secret: `${{ secrets.NAME }}`."),
  tokenHash: z
    .string()
    .regex(tokenHashForm, 'expected a hash as `millrace token` prints it')
    .optional()
    .describe("The hash of the user's token, from `millrace token`."),
  passwordHash: z
    .string()
    .refine(parsePasswordHash, 'expected a hash as `millrace token --password` prints it')
    .optional()
    .describe("The hash of the user's password, from `millrace token --password`."),
});
export type UserSpec = z.output<typeof userSpec>;

function issuerProblem(text: string): string | undefined {
  const url = parseUrl(text);
  if (!url) return 'expected a URL such as https://id.example.com';
  if (!isSecure(url)) return 'must start with https://, unless the issuer is on loopback';
  if (url.username || url.password || /[?#]/.test(text)) return 'must have no user, query or fragment';
  if (url.pathname.endsWith('/.well-known/openid-configuration')) return 'leave out /.well-known/openid-configuration';
  return undefined;
}

export const oidcSpec = z.strictObject({
  issuer: checkedText(issuerProblem).describe("The identity provider's URL, as in the `iss` claim of its tokens."),
  audience: name.describe("What a token's `aud` claim must include."),
  rolesClaim: name.default('roles').describe('The claim that lists the roles: its name, or a dotted path to it.'),
  nameClaim: name.default('sub').describe('The claim that names the user: its name, or a dotted path to it.'),
});
export type OidcSpec = z.output<typeof oidcSpec>;

export const securitySpec = z
  .union([
    z.enum(['public', 'authenticated']),
    z
      .strictObject({
        roles: names.optional().describe('Anyone with one of these roles may call.'),
        users: names.optional().describe('These users may call, whatever their roles.'),
      })
      .refine(({ roles, users }) => roles?.length || users?.length, 'list at least one of `roles` or `users`'),
  ])
  .describe('Who may call: `public`, `authenticated`, or certain roles and users.');
export type Security = z.output<typeof securitySpec>;

export const rateLimitSpec = z
  .union([
    z.literal(false),
    z.strictObject({
      requests: z.int().min(1).describe('How many requests each caller may make in a period.'),
      per: delay.describe('The period, such as 1s or 1m.'),
    }),
  ])
  .describe('How often each caller may call, or false for no limit.');
export type RateLimit = z.output<typeof rateLimitSpec>;

function originProblem(text: string): string | undefined {
  if (text === '*') return undefined;
  const url = parseUrl(text);
  if (!url?.host || url.username || url.password) {
    return 'expected an origin such as https://app.example.com, https://*.example.com or "*"';
  }
  if (!/^[^/]+\/\/[^/\\?#]+$/.test(text)) return `an origin has no trailing slash or path; write ${originOf(url)}`;
  if (url.host.replace(/^\*\.(?=[^.:])/, '').includes('*')) {
    return '* stands only for the subdomains of a domain, as in https://*.example.com';
  }
  return undefined;
}

const headerName = /^[\w!#$%&'+.^`|~-]+$/;

export const corsSpec = z
  .strictObject({
    origins: z
      .array(checkedText(originProblem))
      .min(1)
      .describe('The sites whose pages may call: exact origins, `https://*.example.com` for subdomains, or `*`.'),
    headers: z
      .array(z.string().regex(headerName, 'expected the name of one header; to allow any, leave `headers` out'))
      .optional()
      .describe('The request headers that a page may send, besides Authorization and Content-Type. Default: any.'),
    expose: z
      .array(z.string().regex(headerName, 'expected the name of one header'))
      .default([])
      .describe('More response headers that a page may read.'),
    credentials: z
      .boolean()
      .default(false)
      .describe('Whether a page may have the browser add cookies or a remembered password.'),
    maxAge: duration.prefault('10m').describe('How long a browser may remember the answer to a preflight.'),
  })
  .refine(({ origins, credentials }) => !(credentials && origins.includes('*')), {
    path: ['credentials'],
    error: 'cannot go with the origin "*", since any site could then act as its visitor; list the origins',
  })
  .describe('Which other sites may call from a browser.');
export type CorsSpec = z.output<typeof corsSpec>;

function proxyProblem(text: string): string | undefined {
  if (text === 'loopback') return undefined;
  const [, address = '', prefix] = /^([^/%]+)(?:\/(\d+))?$/.exec(text) ?? [];
  const family = isIP(address);
  if (!family) return 'expected an IP address, a range such as 10.0.0.0/8, or loopback';
  const bits = family === 4 ? 32 : 128;
  const length = Number(prefix ?? bits);
  return length >= 1 && length <= bits ? undefined : `the number after the slash must be from 1 to ${bits}`;
}

export const trustProxySpec = z
  .union([z.int().min(0), z.array(checkedText(proxyProblem))])
  .default(0)
  .describe('The proxies whose X-Forwarded-For is believed: how many there are, or their addresses and ranges.');
export type TrustProxy = z.output<typeof trustProxySpec>;
