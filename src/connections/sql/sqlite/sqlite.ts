import { defineConnection } from '../../connection.ts';
import { Database } from '../database.ts';
import { sqliteOptions } from '../options.ts';

export const sqlite = defineConnection({
  type: 'sqlite',
  summary: 'A SQLite file, for `sql`.',
  options: sqliteOptions,
  example: `
shop:
  type: sqlite
  url: data/shop.db
  setup: create table if not exists items (code text primary key, price real)`,
  open({ url, setup = '', pool }, context) {
    let prepared: Promise<void> | undefined;
    /** The first line runs `setup`, and the others wait for it. If it fails, the next to come tries again. */
    function prepare(run: (script: string) => Promise<void>): Promise<void> {
      prepared ??= run(setup).catch((error) => {
        prepared = undefined;
        throw error;
      });
      return prepared;
    }
    const make = async () => new (await import('./line.ts')).SqliteLine(context.locate(url), prepare, context);
    return new Database('sqlite', make, pool, context);
  },
});
