import { fileKinds, schemaFile } from '../../src/project/editor-schemas.ts';
import { commandsPage } from './commands.js';
import { filePage } from './file-kinds.js';
import { functionsPage } from './functions.js';
import { stepsPage } from './steps.js';

const notice = '<!-- Written by "npm run generate" from the definitions in src/. Edit those, not this page. -->';

/** The text of every generated file, by its path. `command` is the file that runs `millrace`. */
export function files(command) {
  const pages = {
    ...Object.fromEntries(fileKinds.map((kind) => [kind.name, filePage(kind)])),
    steps: stepsPage(),
    functions: functionsPage(),
    commands: commandsPage(command),
  };
  return new Map([
    ...fileKinds.map(schemaFile).map(([name, text]) => [`.schemas/${name}`, text]),
    ...Object.entries(pages).map(([name, blocks]) => [
      `docs/reference/${name}.md`,
      `${[notice, ...blocks.flat(Infinity).filter(Boolean)].join('\n\n')}\n`,
    ]),
  ]);
}
