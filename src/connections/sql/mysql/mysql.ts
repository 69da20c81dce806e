import { defineConnection } from '../../connection.ts';
import { Database } from '../database.ts';
import { serverOptions } from '../options.ts';

export const mysql = defineConnection({
  type: 'mysql',
  summary: 'A MySQL or MariaDB database, for `sql`.',
  options: serverOptions(['mysql', 'mariadb']),
  example: `
shop:
  type: mysql
  url: \${{ secrets.SHOP_URL }}`,
  open(options, context) {
    const make = async () => new (await import('./line.ts')).MysqlLine(options, context);
    return new Database('mysql', make, options.pool, context);
  },
});
