import { pick, statement, type Transaction } from './database.ts';
import type { LogLine } from './store.ts';
import type { LogCounts, Tables } from './tables.ts';

const count = statement<LogCounts & { id: number }>()((db, added) =>
  db
    .updateTable('jobs')
    .set((eb) => ({
      lineCount: eb('lineCount', '+', added.lineCount),
      warningCount: eb('warningCount', '+', added.warningCount),
      errorCount: eb('errorCount', '+', added.errorCount),
    }))
    .where('id', '=', added.id)
    .returning('lineCount'),
);
const insert = statement<Tables['logs']>()((db, chunk) =>
  db.insertInto('logs').values(pick(chunk, ['job', 'line', 'lines'])),
);

export async function appendLog(tx: Transaction, id: number, lines: readonly LogLine[]): Promise<void> {
  if (lines.length === 0) return;
  const at = (level: LogLine['level']) => lines.filter((line) => line.level === level).length;
  const [job] = await count(tx, { id, lineCount: lines.length, warningCount: at('warn'), errorCount: at('error') });
  if (job) await insert(tx, { job: id, line: job.lineCount - lines.length, lines: JSON.stringify(lines) });
}

export async function readLog({ db }: Transaction, id: number, offset: number, limit: number): Promise<LogLine[]> {
  const log = db.selectFrom('logs').where('job', '=', id);
  const chunks = await log
    .select(['line', 'lines'])
    .where('line', '>=', log.select('line').where('line', '<=', offset).orderBy('line', 'desc').limit(1))
    .where('line', '<', offset + limit)
    .orderBy('line')
    .execute();
  const skipped = offset - (chunks[0]?.line ?? 0);
  return chunks.flatMap((chunk): LogLine[] => JSON.parse(chunk.lines)).slice(skipped, skipped + limit);
}
