import { TextDecoder } from 'node:util';
import { badFields, refusal } from './problem-document.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Throws a 415 if there is no such charset. */
export function decoderFor(charset: string | undefined): TextDecoder {
  if (charset === undefined || charset.toLowerCase() === 'utf-8') return utf8;
  try {
    return new TextDecoder(charset, { fatal: true });
  } catch {
    throw refusal(415, "the body's charset is not one that this server knows");
  }
}

export function decodeBody(bytes: Buffer, decoder: TextDecoder): string {
  try {
    // Given all at once, Node 20 reads windows-1252 as Latin-1, which has no "€".
    return decoder === utf8 ? utf8.decode(bytes) : decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw badFields([{ field: 'body', message: `is not valid ${decoder.encoding}; name its charset in Content-Type` }]);
  }
}
