import { buffer } from 'node:stream/consumers';
import { type Address, parseAddress } from '../../../connections/smtp/address.ts';
import type { Mail } from '../../../connections/smtp/smtp.ts';
import type { Names, Scope } from '../../../expression/scope.ts';
import { compileTemplate, compileText, hasExpression, toText } from '../../../expression/template.ts';
import type { Stop } from '../../../pipeline/files.ts';
import { splitPath } from '../../../pipeline/files.ts';
import type { Services } from '../../../pipeline/services.ts';
import type { Linker } from '../../../pipeline/step.ts';
import type { Cursor } from '../../../source/cursor.ts';
import { DataError, invalid } from '../../../values/data-error.ts';
import { formatSize } from '../../../values/units.ts';
import type { Row, Value } from '../../../values/value.ts';
import { compilePieces } from '../pieces.ts';
import { toHtml } from './html.ts';

/** A mail whose attachments are still paths. */
export type Letter = Omit<Mail, 'attachments'> & { paths: string[] };

const notAnAddress = 'expected one address, such as ana@example.com; several go in a list';

const itemsOf = (value: Value): string[] =>
  Array.isArray(value) ? value.flatMap(itemsOf) : value === null ? [] : [toText(value)];

export function compileLetter(linker: Linker, names: Names) {
  const { at } = linker;
  const addresses = (key: string) => compileAddresses(at.at(key), names);
  const [from, to, cc, bcc, replyTo] = [
    addresses('from'),
    addresses('to'),
    addresses('cc'),
    addresses('bcc'),
    addresses('replyTo'),
  ];
  const subject = compileText(at.at('subject'), names);
  const text = at.at('text').value === undefined ? undefined : compileText(at.at('text'), names);
  const html = at.at('html').value === undefined ? undefined : compilePieces(at.at('html'), names);
  const paths = compileTemplate(at.at('attachments'), names);
  for (const path of at.at('attachments').items()) linker.path(path, 'read');

  return (scope: Scope, row: Row | null, usualSender: Address | undefined): Letter => {
    const [sender = usualSender] = from(scope, row);
    if (!sender) throw invalid('the mail has no sender; set "from" here or on the connection');
    const recipients = { to: to(scope, row), cc: cc(scope, row), bcc: bcc(scope, row) };
    if (Object.values(recipients).flat().length === 0) throw invalid('the mail has no recipient');
    return {
      from: sender,
      ...recipients,
      replyTo: replyTo(scope, row),
      subject: subject.evaluate(scope, row).replace(/\p{Cc}+/gu, ' '),
      text: text?.evaluate(scope, row),
      html: html?.map((piece) => (typeof piece === 'string' ? piece : toHtml(piece.evaluate(scope, row)))).join(''),
      paths: itemsOf(paths.evaluate(scope, row)).map((path) => {
        const { folder, names } = splitPath(path);
        return [folder, ...names].join('/');
      }),
    };
  };
}

/** One text is one address, so that no value can add a recipient. */
function compileAddresses(at: Cursor, names: Names) {
  const template = compileTemplate(at, names);
  for (const item of at.items())
    if (!hasExpression(item.value) && !parseAddress(String(item.value))) item.error(notAnAddress);
  return (scope: Scope, row: Row | null): Address[] =>
    itemsOf(template.evaluate(scope, row)).map((text) => {
      const address = parseAddress(text);
      if (!address) throw invalid(`${String(at.path.at(-1))}: ${notAnAddress}`);
      return address;
    });
}

/** Reads the attachments first, so that a missing one stops the mail before any of it has left. */
export async function withAttachments(
  { paths, ...letter }: Letter,
  { files, limits }: Services,
  stop?: Stop,
): Promise<Mail> {
  let size = 0;
  async function* counted(path: string): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of files.read(path, stop)) {
        size += chunk.length;
        if (size > limits.body)
          throw invalid(`the attachments are larger than ${formatSize(limits.body)} (limits.body)`);
        yield chunk;
      }
    } catch (error) {
      throw error instanceof DataError && !error.disclosure
        ? new DataError(error.code, `${path}: ${error.message}`)
        : error;
    }
  }
  const attachments: Mail['attachments'] = [];
  for (const path of paths)
    attachments.push({ filename: path.slice(path.lastIndexOf('/') + 1), content: await buffer(counted(path)) });
  return { ...letter, attachments };
}
