import { defineConnection } from '../../connection.ts';
import { Database } from '../database.ts';
import { serverOptions } from '../options.ts';

export const postgres = defineConnection({
  type: 'postgres',
  summary: 'A PostgreSQL database, for `sql`.',
  options: serverOptions(['postgres', 'postgresql']),
  example: `
warehouse:
  type: postgres
  url: \${{ secrets.WAREHOUSE_URL }}`,
  open(options, context) {
    const make = async () => new (await import('./line.ts')).PostgresLine(options, context);
    return new Database('postgres', make, options.pool, context);
  },
});
