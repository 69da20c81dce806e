/** HTML or SVG that is safe to put in a page. Only `html` makes it, so text cannot pass for markup by mistake. */
class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type { Markup };

type Piece = Markup | string | number | false | undefined | readonly Piece[];

function sourceOf(piece: Piece): string {
  if (piece instanceof Markup) return piece.source;
  if (typeof piece === 'string') return piece.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  // Numbers are places in a drawing, where a tenth of a pixel is enough.
  if (typeof piece === 'number') return String(Math.round(piece * 10) / 10);
  return piece ? piece.map(sourceOf).join('') : '';
}

/** Escapes all text that is put into the template. */
export function html(literals: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return new Markup(literals.map((literal, index) => literal + sourceOf(pieces[index])).join(''));
}
