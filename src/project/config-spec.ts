import * as z from 'zod';
import { oidcSpec, trustProxySpec, userSpec } from '../access/spec.ts';
import { connectionSpec } from '../connections/connections.ts';
import { enginesSpec, queuesSpec } from '../jobs/spec.ts';
import { identifier, valueMap } from '../pipeline/specs.ts';
import { limitsSpec } from '../values/limits.ts';
import { duration } from '../values/units.ts';

const port = z.int().min(0).max(65_535);

export const serverSpec = z.strictObject({
  host: z.string().min(1).default('127.0.0.1').describe('The address to listen on. `0.0.0.0` opens it to the network.'),
  port: z
    .union([port, z.string().regex(/^\d+$/, 'expected a number').transform(Number).pipe(port)])
    .default(8080)
    .describe('The port to listen on; 0 takes any free one.'),
  url: z
    .url({ protocol: /^https?$/, error: 'expected a URL such as https://flow.example.com' })
    .transform((url) => url.replace(/\/+$/, ''))
    .optional()
    .describe('Where callers reach the server, if not where it listens.'),
  trustProxy: trustProxySpec.optional().describe('The proxies whose `X-Forwarded-For` to believe. Default: none.'),
  checkResponses: z
    .boolean()
    .default(false)
    .describe('Checks each answer against its declared schema. One that does not match becomes a 500.'),
});

/** What an environment may set. */
export const settingsSpec = z.strictObject({
  server: serverSpec.prefault({}).describe('How the server listens.'),
  store: z.string().min(1).default('.flow').describe('The folder for what the server keeps.'),
  cache: z.literal('memory').default('memory').describe('Where cached answers are kept.'),
  vars: valueMap.default({}).describe('Values for every expression, as `vars.<name>`.'),
  folders: z
    .record(identifier, z.string().min(1))
    .default({})
    .describe('Further folders that steps may read and write: a path for each name, absolute or from the project.'),
  users: z
    .record(z.string().regex(/^[^:\p{Cc}]+$/u, 'a name holds no ":"'), userSpec)
    .default({})
    .describe('Who may sign in.'),
  oidc: oidcSpec.optional().describe('An OpenID Connect issuer whose tokens are accepted.'),
  connections: z
    .record(identifier, connectionSpec)
    .default({})
    .describe('The services and databases that steps reach.'),
  engines: enginesSpec,
  queues: queuesSpec,
  history: z
    .strictObject({ keep: duration.prefault('30d').describe('How long a job stays after it has ended, with its log.') })
    .prefault({})
    .describe('What is kept of past jobs.'),
  limits: limitsSpec.prefault({}).describe('Where the server refuses more.'),
});

export const environmentsSpec = z
  .record(identifier, z.record(z.string(), z.unknown()))
  .optional()
  .describe('Settings by environment. `--env <name>` merges one over the rest.');

type Parsed = z.output<typeof settingsSpec>;

/** A connection whose secret is missing stays, to fail with that reason when it is used. */
export interface Settings extends Omit<Parsed, 'connections'> {
  connections: Record<string, Parsed['connections'][string] | { type: string; missing: string }>;
}
