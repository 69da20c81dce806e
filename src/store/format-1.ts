import { type ColumnDataType, type CreateTableBuilder, sql } from 'kysely';
import type { Database, Transaction } from './database.ts';

/** A name that ends in `?` may hold null. */
type Columns = [type: ColumnDataType, names: string, initial?: string | number][];

export async function createTables({ db }: Transaction, types: Database['types']): Promise<void> {
  async function table(name: string, key: string[], columns: Columns): Promise<void> {
    let builder: CreateTableBuilder<string, string> = db.schema.createTable(name);
    for (const [type, names, initial] of columns) {
      for (const column of names.split(' ')) {
        builder = builder.addColumn(column.replace('?', ''), type, (it) => {
          if (column.endsWith('?')) return it;
          return initial === undefined ? it.notNull() : it.notNull().defaultTo(initial);
        });
      }
    }
    await (key.length > 0 ? builder.addPrimaryKeyConstraint(`${name}_primary`, key) : builder).execute();
  }

  const index = (on: string, column: string) => db.schema.createIndex(`${on}_${column}`).on(on).column(column);
  const sparseIndex = (on: string, column: string) => index(on, column).where(sql.ref(column), 'is not', null);

  await table('counters', [], [['bigint', 'lastJob lastCohort']]);
  await db.insertInto('counters').values({ lastJob: 0, lastCohort: 0 }).execute();

  await table(
    'cohorts',
    ['id'],
    [
      [types.id, 'id'],
      ['text', 'status repository workspace queue sourceType sourceID? engineName? key'],
    ],
  );
  await index('cohorts', 'key').unique().execute();
  await table(
    'blocks',
    ['id'],
    [
      [types.id, 'id'],
      ['bigint', 'firstFinished?'],
      [types.bytes, 'cohorts timeFinished timeStarted'],
    ],
  );
  await table(
    'totals',
    ['repository', 'workspace'],
    [
      ['text', 'repository workspace'],
      ['bigint', 'runs failures elapsedTime'],
      ['double precision', 'cpuTime peakMemoryUsage'],
    ],
  );
  await table(
    'uses',
    ['revision'],
    [
      ['text', 'revision'],
      ['bigint', 'jobs'],
    ],
  );

  await table(
    'jobs',
    ['id'],
    [
      [types.id, 'id'],
      ['bigint', 'cohort timeStarted? timeFinished? timeQueued keep?'],
      ['bigint', 'attempt strikes suspect peakMemoryUsage featureOutputCount lineCount warningCount errorCount', 0],
      ['double precision', 'cpuTime', 0],
      ['text', 'statusMessage', ''],
      ['text', 'revision engineHost? description user? run? terms? steps?'],
    ],
  );
  await sparseIndex('jobs', 'run').column('id').execute();
  await index('jobs', 'id').where(sql.ref('timeFinished'), 'is', null).execute();

  await table(
    'inputs',
    ['job'],
    [
      [types.id, 'job'],
      ['text', 'needs? parameters payload?'],
    ],
  );
  await table(
    'logs',
    ['job', 'line'],
    [
      ['bigint', 'job line'],
      ['text', 'lines'],
    ],
  );
  await table(
    'tickets',
    ['job'],
    [
      [types.id, 'job'],
      ['bigint', 'expiresAt?'],
      ['text', 'id owner? result?'],
      [types.bytes, 'bytes?'],
    ],
  );
  await index('tickets', 'id').unique().execute();
  await sparseIndex('tickets', 'expiresAt').execute();
  await table(
    'blobs',
    ['job', 'role', 'name'],
    [
      ['bigint', 'job'],
      ['text', 'role name'],
    ],
  );
  await index('blobs', 'name').execute();

  await table(
    'entries',
    ['space', 'key'],
    [
      ['bigint', 'expiresAt?'],
      ['text', 'space key value'],
    ],
  );
  await sparseIndex('entries', 'expiresAt').execute();

  await table(
    'revisions',
    ['id'],
    [
      ['text', 'id'],
      ['bigint', 'appliedAt replacedAt?'],
    ],
  );
  await table(
    'files',
    ['revision', 'position'],
    [
      ['text', 'revision path version location'],
      ['bigint', 'position size'],
    ],
  );
  await index('files', 'version').execute();
  await table(
    'contents',
    ['version'],
    [
      ['text', 'version'],
      [types.bytes, 'bytes'],
    ],
  );
}
