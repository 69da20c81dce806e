import type { Names } from '../../expression/scope.ts';
import { compileText } from '../../expression/template.ts';
import { uses } from '../../pipeline/specs.ts';
import type { Cursor } from '../../source/cursor.ts';
import type { Row } from '../../values/value.ts';
import type { MakeBlock } from './block.ts';
import { html, type Markup } from './markup.ts';

/** A block that is one template, which may read its records as `rows`, and the first of them as `row`. */
export function templateBlock(at: Cursor, rowNames: Names, draw: (text: string) => Markup): MakeBlock {
  const template = compileText(at, { ...rowNames, rows: 'any' });
  const wanted = uses(template, 'rows') ? Infinity : 1;
  return () => {
    const rows: Row[] = [];
    return {
      add(batch) {
        for (const row of batch.slice(0, wanted - rows.length)) rows.push(row);
      },
      render(scope) {
        // The scope's getters read private fields, so they must be asked on the scope itself.
        const withRows = new Proxy(scope, {
          get: (target, name) => (name === 'rows' ? rows : Reflect.get(target, name)),
        });
        return draw(template.evaluate(withRows, rows[0] ?? null));
      },
    };
  };
}

export const heading = (level: number) => (text: string) => html`<h${level}>${text}</h${level}>`;

/** An empty line starts a paragraph. */
export function paragraphs(text: string): Markup {
  return html`${text
    .trim()
    .split(/\n\s*\n/)
    .map((paragraph) => html`<p>${paragraph}</p>`)}`;
}
