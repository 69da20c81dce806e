import * as z from 'zod';
import { unknown } from '../source/suggest.ts';
import { isRow } from '../values/value.ts';
import type { ConnectionKind } from './connection.ts';
import { http } from './http/http.ts';
import { s3 } from './s3/s3.ts';
import { smtp } from './smtp/smtp.ts';
import { mysql } from './sql/mysql/mysql.ts';
import { postgres } from './sql/postgres/postgres.ts';
import { sqlite } from './sql/sqlite/sqlite.ts';
import { webhook } from './webhook.ts';

export { literalCredentials } from './credentials.ts';

export const connectionKinds: readonly [ConnectionKind, ...ConnectionKind[]] = [
  http,
  postgres,
  mysql,
  sqlite,
  smtp,
  s3,
  webhook,
];

function specOf({ type, summary, options }: ConnectionKind) {
  return options.safeExtend({ type: z.literal(type).describe('The kind of connection.') }).describe(summary);
}

const [first, ...others] = connectionKinds;
const types = connectionKinds.map(({ type }) => type);

/** One entry of `connections` in flow.config.yaml. */
export const connectionSpec = z.discriminatedUnion('type', [specOf(first), ...others.map(specOf)], {
  error({ code, input }) {
    if (code !== 'invalid_union') return undefined;
    return unknown('type', String(isRow(input) ? input.type : input), types);
  },
});
