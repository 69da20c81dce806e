import { toJsonSchema } from '../../src/project/editor-schemas.ts';
import { steps } from '../../src/steps/steps.ts';
import { descriptionOf, keysOf, keyTable } from './keys.js';
import { code, fenced, link } from './markdown.js';

/** The page of one kind of file: a table of its keys, and a section for each key that holds more. */
export function filePage({ name, files, summary, spec }) {
  const headings = new Map();
  const sections = [];

  function describe(keys, path) {
    const isStep = steps.every((step) => keys.some((key) => key.name === step.name));
    const own = keys.filter((key) => !isStep || !steps.some((step) => step.name === key.name));
    const labelled = own.map((key) => {
      const heading = sectionOf(key.schema, path ? `${path}.${key.name}` : key.name);
      return { ...key, label: heading ? link(code(key.name), heading) : code(key.name) };
    });
    return [isStep && 'Each has the key of one [step](steps.md), and any of these.', keyTable(labelled)];
  }

  /** Keys that stand in several places share one section. */
  function sectionOf(schema, path) {
    const keys = keysOf(schema);
    if (keys.length === 0) return undefined;
    const identity = JSON.stringify(keys);
    if (!headings.has(identity)) {
      const heading = path + keys[0].via;
      const section = [`## ${code(heading)}`, descriptionOf(schema)];
      headings.set(identity, heading);
      sections.push(section);
      section.push(describe(keys, heading));
    }
    return headings.get(identity);
  }

  const top = describe(keysOf(toJsonSchema(spec)), '');
  return [
    `# ${code(files)}`,
    summary,
    'For completion and checks in an editor, run `millrace schema --out .schemas` and start the file with:',
    fenced('yaml', `# yaml-language-server: $schema=${'../'.repeat(files.split('/').length - 1)}.schemas/${name}.json`),
    top,
    sections,
  ];
}
