import * as z from 'zod';
import type { Linker } from '../../pipeline/step.ts';
import type { Cursor } from '../../source/cursor.ts';
import { barBlock, barSpec } from './bar.ts';
import type { MakeBlock } from './block.ts';
import { lineBlock, lineSpec } from './line.ts';
import { mapBlock, mapSpec } from './map.ts';
import { html } from './markup.ts';
import { tableBlock, tableSpec } from './table.ts';
import { heading, paragraphs, templateBlock } from './text.ts';

const kinds = ['heading', 'text', 'table', 'bar', 'line', 'map'] as const;
const source = z.string().min(1);

export const blockSpec = z.strictObject({
  heading: z.string().optional().describe('A heading. Like `text`, it may use `rows`, and the first of them as `row`.'),
  level: z.int().min(1).max(4).optional().describe("The heading's level. Default: 2, below the page's title."),
  text: z.string().optional().describe('Plain text. An empty line starts a paragraph.'),
  table: tableSpec.nullish().describe('A table, with a row for each record.'),
  bar: barSpec.optional().describe('A bar chart, with a bar for each record, in their order.'),
  line: lineSpec.optional().describe('A line chart, over times, numbers or names.'),
  map: mapSpec.nullish().describe("A map of the records' geometry."),
  from: z
    .union([source, z.array(source).min(1)])
    .optional()
    .describe(
      "The step, `<id>.<port>`, or list of those, whose records this block shows. Default: the report's input.",
    ),
});

type Written = z.output<typeof blockSpec>;

export function linkBlock(written: Written, at: Cursor, linker: Linker): MakeBlock | undefined {
  const [kind, second] = kinds.filter((name) => written[name] !== undefined);
  if (!kind) return at.error(`expected one of ${kinds.join(', ')}`);
  if (second) return at.at(second).error(`a block shows one thing; start "${second}" on a new line with "- "`, 'key');
  if (written.level !== undefined && kind !== 'heading') at.at('level').error('only a heading has a level', 'key');
  if (kind === 'heading') return templateBlock(at.at(kind), linker.rowNames, heading(written.level ?? 2));
  if (kind === 'text') return templateBlock(at.at(kind), linker.rowNames, paragraphs);
  const title = at.at(kind, 'title');
  const caption =
    title.value === undefined
      ? undefined
      : templateBlock(title, linker.rowNames, (text) => html`<figcaption>${text}</figcaption>`);
  return figure(caption, bodyOf(written));
}

function bodyOf({ bar, line, map, table }: Written): MakeBlock {
  if (bar) return barBlock(bar);
  if (line) return lineBlock(line);
  return map === undefined ? tableBlock(table ?? tableSpec.parse({})) : mapBlock(map ?? mapSpec.parse({}));
}

function figure(makeCaption: MakeBlock | undefined, makeBody: MakeBlock): MakeBlock {
  return () => {
    const [caption, body] = [makeCaption?.(), makeBody()];
    return {
      add(rows) {
        caption?.add(rows);
        body.add(rows);
      },
      render: (scope) => html`<figure>${caption?.render(scope)}${body.render(scope)}</figure>`,
    };
  };
}
