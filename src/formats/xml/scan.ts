import { SaxesParser } from 'saxes';
import { invalid } from '../../values/data-error.ts';
import { nestingError } from '../../values/json.ts';
import type { Limits } from '../../values/limits.ts';
import { ByteReader } from '../bytes.ts';
import { readText, recordTooLong } from '../text.ts';

export type Attributes = Record<string, string>;

/** Is told of a document's elements, by their names as written. */
export interface Visitor {
  open(name: string, attributes: Attributes, line: number): void;
  text?(text: string): void;
  close?(name: string): void;
  /** Whether it is gathering one record, whose length is limited. */
  readonly inRecord?: boolean;
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/**
 * Tells the visitor of a document, and pauses after each piece of it. saxes does not read a DTD, so no entity is ever
 * fetched or expanded.
 */
export async function* scanXml(
  bytes: AsyncIterable<Uint8Array>,
  visitor: Visitor,
  limits: Limits,
  encoding?: string,
): AsyncGenerator<void> {
  const parser = new SaxesParser();
  let depth = 0;
  let length = 0;
  let start = 0;
  let startLine = 1;
  const mark = () => {
    if (visitor.inRecord) return;
    start = parser.position;
    startLine = parser.line;
  };
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > limits.nesting) throw nestingError(limits.nesting);
    mark();
    visitor.open(name, attributes, parser.line);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    visitor.close?.(name);
    mark();
  });
  parser.on('text', (text) => visitor.text?.(text));
  parser.on('cdata', (text) => visitor.text?.(text));
  parser.on('error', ({ message }) => {
    const reason = message.replace(/^\d+:\d+: |\.$/g, '');
    const hint = reason === 'undefined entity' ? '; entities that a DTD declares are never expanded' : '';
    throw invalid(`not valid XML at line ${parser.line}, column ${parser.column}: ${reason}${hint}`);
  });

  const source = new ByteReader(bytes);
  try {
    const head = await source.peek(HEAD);
    for await (const piece of readText(source.rest(), encoding ?? encodingOf(head))) {
      parser.write(piece);
      length += piece.length;
      if (length - start > limits.record) throw recordTooLong(startLine, limits.record);
      yield;
    }
    parser.close();
  } finally {
    await source.close();
  }
}

/** Longer than any XML declaration. */
const HEAD = 200;

function encodingOf(head: Buffer): string {
  const text = head.toString('latin1', 0, HEAD);
  if (text.startsWith('\xff\xfe') || text.startsWith('<\0')) return 'utf-16le';
  if (text.startsWith('\xfe\xff') || text.startsWith('\0<')) return 'utf-16be';
  const declared = /^<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/.exec(text)?.[1];
  // A declaration that could be read a byte at a time is not in UTF-16, whatever .NET made it say.
  if (declared === undefined || /^utf-16/i.test(declared)) return 'utf-8';
  try {
    return new TextDecoder(declared).encoding;
  } catch {
    throw invalid(`it declares the unknown encoding "${declared}"; set \`encoding\` to that of the file`);
  }
}
