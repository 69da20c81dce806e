import { parsePieces } from '../../expression/compiler/parse.ts';
import type { Compiled, Names } from '../../expression/scope.ts';
import { compileTemplate } from '../../expression/template.ts';
import type { Cursor } from '../../source/cursor.ts';

export type Piece = string | Compiled;

/** Text as what its author wrote and the expressions between, for places where only the author may write syntax. */
export function compilePieces(at: Cursor, names: Names): Piece[] {
  const text = String(at.value);
  return parsePieces(text, (message, offset) => at.error(message, offset)).map((piece) => {
    if (typeof piece === 'string') return piece;
    // Padded to where it stood, so that a problem in it is reported at the right column.
    const alone = `${'${{'.padEnd(piece.start)}${text.slice(piece.start, piece.end)} }}`;
    return compileTemplate(at.holding(alone), names);
  });
}
