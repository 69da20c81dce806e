import * as z from 'zod';
import { compileText } from '../../expression/template.ts';
import { splitPath } from '../../pipeline/files.ts';
import { defineStep } from '../../pipeline/step.ts';
import { DataError } from '../../values/data-error.ts';
import type { Block } from './block.ts';
import { blockSpec, linkBlock } from './content.ts';
import { html, type Markup } from './markup.ts';
import { page } from './page.ts';
import { templateBlock } from './text.ts';

export const report = defineStep({
  name: 'report',
  summary:
    'Writes one self-contained HTML page of text, tables, charts and maps, and passes its records on. ' +
    'The file appears whole when the run succeeds.',
  options: z.strictObject({
    path: z.string().min(1).describe('The file, as `<folder>/<path>`.'),
    title: z.string().min(1).default('Report').describe("The page's title, which is also its first heading."),
    content: z.array(blockSpec).min(1).describe('The blocks of the page, from top to bottom.'),
  }),
  example: {
    input: [{ maker: 'acme', sold: 12 }],
    steps: `
- report:
    path: data/sales.html
    title: Sales
    content:
      - text: \${{ rows.length }} makers sold something.
      - bar: { x: maker, y: sold }
      - table: {}`,
    output: [{ maker: 'acme', sold: 12 }],
  },
  link({ title, content }, linker) {
    const { at } = linker;
    const path = compileText(at.at('path'), linker.names);
    linker.path(at.at('path'), 'write');
    const makeTitle = templateBlock(at.at('title').holding(title), linker.rowNames, (text) => html`${text}`);
    const linked = content.flatMap((written, index) => {
      const make = linkBlock(written, at.at('content', index), linker);
      return make ? { make, number: index + 1, sources: at.at('content', index, 'from').items() } : [];
    });
    return {
      effects: true,
      side: linked.flatMap(({ sources }) => sources),
      start(run, out) {
        const top = makeTitle();
        const blocks = linked.map(({ make, number, sources }) => ({ block: numbered(make(), number), sources }));
        const bySide = blocks.flatMap(({ block, sources }) => sources.map(() => block));
        const onInput = [top, ...blocks.flatMap(({ block, sources }) => (sources.length === 0 ? block : []))];
        return {
          side: (rows, index) => bySide[index]?.add(rows),
          batch(rows) {
            for (const block of onInput) block.add(rows);
            out.sendAll(rows);
          },
          async end() {
            const drawn: Markup[] = [];
            for (const { block } of blocks) {
              drawn.push(block.render(run.scope));
              await run.deadline.checkpoint();
            }
            const { folder, names } = splitPath(path.evaluate(run.scope, null));
            const name = [folder, ...names].join('/');
            const draft = await run.services.files.draft(name, run.deadline);
            run.stage(name, draft);
            await draft.write(page(top.render(run.scope), drawn));
            await draft.close();
          },
        };
      },
    };
  },
});

/** Its faults say which block they are in. */
function numbered(block: Block, number: number): Block {
  function naming<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw error instanceof DataError ? new DataError(error.code, `block ${number}: ${error.message}`) : error;
    }
  }
  return { add: (rows) => naming(() => block.add(rows)), render: (scope) => naming(() => block.render(scope)) };
}
