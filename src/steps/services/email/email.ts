import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { smtp } from '../../../connections/smtp/smtp.ts';
import { defineStep } from '../../../pipeline/step.ts';
import { DataError } from '../../../values/data-error.ts';
import type { Row } from '../../../values/value.ts';
import { compileConnection, connectionOption } from '../connection-option.ts';
import { compileLetter, withAttachments } from './letter.ts';

const texts = z.union([z.string().min(1), z.array(z.string().min(1))]).optional();

export const email = defineStep({
  name: 'email',
  summary: 'Sends a mail for each record, or one for all of them, and passes the records on.',
  options: z.strictObject({
    connection: connectionOption,
    to: texts.describe('An address, or a list of them.'),
    cc: texts.describe('Who gets a copy.'),
    bcc: texts.describe('Who gets a copy that the others do not see.'),
    from: z.string().min(1).optional().describe("Default: the connection's."),
    replyTo: texts.describe('Where answers go.'),
    subject: z.string().describe('The subject.'),
    text: z.string().optional().describe('The message as plain text.'),
    html: z.string().optional().describe('The message as HTML. Values are escaped, and a list of records is a table.'),
    attachments: texts.describe(
      'Files, as `<folder>/<path>`. One that this run writes is sent once the run has succeeded.',
    ),
    digest: z
      .boolean()
      .optional()
      .describe('Sends one mail over `rows`, where `row` is the first. With no records, none.'),
  }),
  example: {
    needs: 'an smtp connection named mail',
    input: [{ code: 'A1', stock: 0 }],
    steps: `
- email:
    connection: mail
    digest: true
    to: buyers@example.com
    subject: \${{ rows.length }} sold out
    html: <p>Please reorder:</p> \${{ rows }}`,
    output: [{ code: 'A1', stock: 0 }],
  },
  link({ digest, attachments, to, cc, bcc }, linker) {
    const connection = compileConnection(linker, [smtp]);
    const letterOf = compileLetter(linker, digest ? { ...linker.rowNames, rows: 'any' } : linker.rowNames);
    if (!(to ?? cc ?? bcc)) linker.at.error('"to" is missing');
    // A step above may still be writing what is to be attached.
    const waits = digest || attachments !== undefined;

    return {
      effects: true,
      start(run, out) {
        const mailer = connection(run);
        const held: Row[] = [];

        /** `rows` are the records that the mail stands for. */
        async function send(rows: readonly Row[]): Promise<void> {
          try {
            run.scope.rows = rows;
            const letter = letterOf(run.scope, rows[0] ?? null, mailer().from);
            const post = async (signal?: AbortSignal) =>
              mailer().send(await withAttachments(letter, run.services, signal && { signal }), signal);
            if (!letter.paths.some((path) => run.isStaged(path))) await post(run.deadline.signal);
            else {
              // Effects are committed in order, so the file is in place by then.
              const commit = () => post().catch((error) => Promise.reject(out.failure(error)));
              run.stage(`mail ${randomUUID()}`, { commit, async discard() {} });
            }
            out.sendAll(rows);
          } catch (error) {
            if (!(error instanceof DataError)) throw error;
            for (const row of rows) out.reject(row, error);
          }
        }

        if (!waits) return { each: (row) => send([row]) };
        return {
          batch: (rows) => void held.push(...rows),
          async end() {
            if (!digest) for (const row of held) await send([row]);
            else if (held.length > 0) await send(held);
          },
        };
      },
    };
  },
});
