import { extname } from 'node:path';
import { formats } from '../../src/formats/formats.ts';
import { toJsonSchema } from '../../src/project/editor-schemas.ts';
import { steps } from '../../src/steps/steps.ts';
import { toJson } from '../../src/values/json.ts';
import { descriptionOf, keysOf, keyTable, typeOf } from './keys.js';
import { code, codes, fenced, link, table } from './markdown.js';

export function stepsPage() {
  return [
    '# Steps',
    'What a [workspace](workspace.md) is made of. Besides the ports listed, each step has its main one and `rejected`.',
    table(
      ['Step', 'What it does'],
      steps.map(({ name, summary }) => [link(code(name), name), summary.split(/(?<=\.) /)[0]]),
    ),
    steps.map(stepSection),
    '## Formats',
    table(
      ['Format', 'What it is', 'Extensions', 'Media types', 'Options to read', 'Options to write'],
      formats.map(({ name, summary, extensions, mediaTypes, takes }) => [
        code(name),
        summary,
        ...[extensions, mediaTypes, takes?.read ?? [], takes?.write ?? []].map(codes),
      ]),
    ),
  ];
}

function stepSection({ name, summary, options, ports = {}, example }) {
  const schema = toJsonSchema(options);
  return [
    `## ${code(name)}`,
    summary,
    typeOf(schema) !== 'map' && `Takes ${typeOf(schema)}. ${schema.description ?? shortForm(schema)}`.trim(),
    keyTable(flatKeys(schema, '')),
    table(
      ['Port', 'What leaves by it'],
      Object.entries(ports).map(([port, meaning]) => [code(port), meaning]),
    ),
    exampleBlocks(example),
  ];
}

const shortForm = (schema) => descriptionOf(schema).replace(/^./, (first) => `The short form: ${first.toLowerCase()}`);

function flatKeys(schema, path) {
  return keysOf(schema).flatMap((key) => {
    const full = `${path}${key.via}.${key.name}`.replace(/^\./, '');
    return [{ ...key, label: code(full) }, ...flatKeys(key.schema, full)];
  });
}

function exampleBlocks({ steps: written, input, files = {}, output, error }) {
  return [
    fenced('yaml', written),
    Object.entries(files).map(([path, text]) => [`With ${code(path)}:`, fenced(extname(path).slice(1), text)]),
    input && ['Given:', json(input)],
    output !== undefined && ['It gives:', typeof output === 'string' ? fenced('text', output) : json(output)],
    error && `It fails with ${code(error)}.`,
  ];
}

/** A record to a line. */
function json(value) {
  const isLong = Array.isArray(value) && value.length > 1;
  return fenced('json', isLong ? `[\n${value.map((item) => `  ${toJson(item)}`).join(',\n')}\n]` : toJson(value));
}
