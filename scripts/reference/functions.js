import { catalog, exampleTime } from '../../src/expression/catalog.ts';
import { toJson } from '../../src/values/json.ts';
import { code, link, table } from './markdown.js';

export function functionsPage() {
  return [
    '# Functions',
    `What an [expression](../expressions.md) may call. In the examples, the time is ${code(exampleTime)}.`,
    catalog.map(({ title }) => link(title, title)).join(' · '),
    catalog.map(({ title, definitions }) => [
      `## ${title}`,
      table(
        ['Call', 'Meaning', 'Example', 'Result'],
        definitions.map(({ signature, summary, example }) => [
          code(signature),
          summary,
          code(example.expression),
          code(toJson(example.result)),
        ]),
      ),
    ]),
  ];
}
