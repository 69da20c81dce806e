import * as z from 'zod';
import { invalid } from '../../values/data-error.ts';

const pool = z.int().min(1).max(1000).default(10).describe('How many runs may use the database at one time.');

/** The settings of a database that is reached over the network. */
export function serverOptions(schemes: [string, ...string[]]) {
  const example = `${schemes[0]}://user@db.example.com/shop`;
  return z.strictObject({
    url: z
      .string()
      .regex(new RegExp(`^(?:${schemes.join('|')})://`), `expected a URL such as ${example}`)
      .describe(`The database, such as \`${example}\`.`),
    password: z.string().optional().describe('The password, if the URL holds none.'),
    pool,
  });
}

export type ServerOptions = z.output<ReturnType<typeof serverOptions>>;

/** Both drivers let a URL override what is set beside it, so the password goes into the URL. */
export function urlWithPassword({ url, password }: ServerOptions): string {
  if (password === undefined) return url;
  if (!URL.canParse(url)) throw invalid('with "password", the URL of a database must name its host');
  const parsed = new URL(url);
  parsed.password = encodeURIComponent(password);
  return parsed.href;
}

/** PostgreSQL's driver verifies under these modes too, but prints a warning that its next version will not. */
export function verifying(url: string): string {
  if (/[?&]uselibpqcompat=true/.test(url)) return url;
  return url.replace(/(?<=[?&]sslmode=)(?:prefer|require|verify-ca)(?=&|$)/, 'verify-full');
}

export const sqliteOptions = z.strictObject({
  url: z
    .string()
    .min(1)
    .describe('The file, as `<folder>/<path>`. It is made if missing; in `resources` it is read-only.'),
  setup: z
    .string()
    .optional()
    .describe('Statements to run before first use, such as `create table if not exists`. They must be safe to repeat.'),
  pool: pool.unwrap().default(4).describe('How many runs may use the database at one time.'),
});

export type SqliteOptions = z.output<typeof sqliteOptions>;
