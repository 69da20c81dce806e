import { invalid } from '../../values/data-error.ts';
import { noHeaderAt } from '../table/layout.ts';

/** The delimiter is told from this many lines that are not empty, or from this many characters if that is less. */
const HEAD_LINES = 100;
const HEAD_LENGTH = 2 ** 18;

/** The start of a table, cut where its content says and not where a chunk ended. */
export interface Head {
  text: string;
  firstLine: number;
  /** What Excel's `sep=;` line declares. */
  delimiter: string | undefined;
  /** What was read beyond `text`. */
  rest: string;
}

/** Lines above `headerLine` are passed over as plain text, so they may hold anything. */
export async function readHead(pieces: AsyncIterator<string, void>, headerLine: number): Promise<Head> {
  let text = '';
  let ended = false;
  async function load(): Promise<void> {
    // Doubling keeps the searches below linear, however small the pieces are.
    const wanted = text.length * 2 + 16;
    while (!ended && text.length < wanted) {
      const next = await pieces.next();
      if (next.done) ended = true;
      else text += next.value;
    }
  }

  await load();
  const delimiter = /^"?sep=([^\r\n"])"?[\r\n]/i.exec(text)?.[1];
  const firstLine = Math.max(headerLine, delimiter ? 2 : 1);
  for (let line = 1; line < firstLine; ) {
    const end = /\r\n?|\n/.exec(text);
    const after = end ? end.index + end[0].length : text.length;
    if (end && (ended || after < text.length)) {
      text = text.slice(after);
      line++;
    } else if (ended) throw noHeaderAt(headerLine);
    else {
      text = end?.[0] ?? '';
      await load();
    }
  }

  while (!ended && text.length < HEAD_LENGTH && endOfLines(text) === undefined) await load();
  const cut = endOfLines(text.slice(0, HEAD_LENGTH)) ?? HEAD_LENGTH;
  const head = text.slice(0, cut);
  if (/^\0|^.\0/s.test(head))
    throw invalid('this is not UTF-8 text; set `encoding` to that of the file, such as utf-16');
  return { text: head, firstLine, delimiter, rest: text.slice(cut) };
}

function endOfLines(text: string): number | undefined {
  let count = 0;
  for (const { index } of text.matchAll(/[^\r\n][\r\n]/g)) if (++count === HEAD_LINES) return index + 1;
  return undefined;
}
