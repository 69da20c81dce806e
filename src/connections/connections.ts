import * as z from 'zod';
import { unknown } from '../source/suggest.ts';
import { isRow } from '../values/value.ts';
import { type ConnectionKind, defineConnection } from './connection.ts';
import { httpOptions } from './http/options.ts';
import { s3Options } from './s3/options.ts';
import { serverOptions, sqliteOptions } from './sql/options.ts';

export { literalCredentials } from './credentials.ts';

const unbuilt = (type: string, options: z.ZodObject) =>
  defineConnection({ type, summary: '', example: '', options, open: () => ({ close: async () => {} }) });

export const connectionKinds: readonly [ConnectionKind, ...ConnectionKind[]] = [
  unbuilt('http', httpOptions),
  unbuilt('postgres', serverOptions(['postgres', 'postgresql'])),
  unbuilt('mysql', serverOptions(['mysql', 'mariadb'])),
  unbuilt('sqlite', sqliteOptions),
  unbuilt('smtp', z.strictObject({ url: z.string() })),
  unbuilt('s3', s3Options),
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
