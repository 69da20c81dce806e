import * as z from 'zod';
import { bindStatement } from '../../../connections/sql/statement.ts';
import { compileTemplate } from '../../../expression/template.ts';
import { valueMap } from '../../../pipeline/specs.ts';
import { defineStep } from '../../../pipeline/step.ts';
import { fieldWriter } from '../../../values/fields.ts';
import { isRow, type Row } from '../../../values/value.ts';
import { compileConnection, connectionOption } from '../connection-option.ts';
import { intoOption, resultSender } from '../results.ts';
import { batchedWrites } from './batched-writes.ts';
import { checkQuery } from './check-query.ts';
import { conversationOf, databaseKinds } from './conversation.ts';

export const sql = defineStep({
  name: 'sql',
  summary:
    'Runs a statement for each record, and replaces the record with its rows. ' +
    'A statement that has no results passes the record on.',
  options: z.strictObject({
    connection: connectionOption,
    query: z.string().min(1).describe('One statement, as it is. Data reaches it only as `:name`.'),
    values: valueMap.optional().describe('A value for each `:name`. A list fills `in (:name)`.'),
    into: intoOption,
  }),
  example: {
    files: {
      'flow.config.yaml': `connections:
  shop:
    type: sqlite
    url: data/shop.db
    setup: create table if not exists items (code text primary key, price real)
`,
    },
    input: [{ code: 'A1', price: 4.5 }],
    steps: `
- sql:
    connection: shop
    query: insert into items values (:code, :price) returning code, price * 2 as double
    values:
      code: \${{ row.code }}
      price: \${{ row.price }}`,
    output: [{ code: 'A1', double: 9 }],
  },
  link(options, linker) {
    const connection = compileConnection(linker, databaseKinds);
    const { statements, changes, isWrite } = checkQuery(options.query, linker.at);
    const values = compileTemplate(linker.at.at('values'), linker.rowNames);
    const into = options.into === undefined ? undefined : fieldWriter(options.into);
    return {
      effects: changes,
      start(run, out) {
        const database = connection(run);
        const conversation = conversationOf(run);

        function bind(row: Row) {
          const { dialect } = database();
          const given = values.evaluate(run.scope, row);
          return bindStatement(statements[dialect], isRow(given) ? given : {}, dialect);
        }

        if (isWrite) return { batch: batchedWrites(bind, (group) => conversation.write(run, database(), group), out) };
        const send = resultSender(into, run, out);
        return {
          each(row) {
            if (out.satisfied) return;
            return send(conversation.query(run, database(), bind(row), changes), row);
          },
        };
      },
    };
  },
});
