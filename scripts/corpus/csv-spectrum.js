// Reads each CSV file of csv-spectrum with `millrace run`, and compares the result with its JSON twin.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { conclude, corpusPath, scratchProject } from './project.js';

const folder = corpusPath('csv/csv-spectrum');
const names = readdirSync(join(folder, 'csvs'));
const project = scratchProject({ 'workspaces/corpus/echo.yaml': 'steps: [respond: {}]' });

const failures = names.flatMap((name) => {
  const expected = JSON.parse(readFileSync(join(folder, 'json', name.replace(/\.csv$/, '.json')), 'utf8'));
  try {
    const result = project.run('run', 'corpus/echo', '--input', join(folder, 'csvs', name));
    return isDeepStrictEqual(JSON.parse(result), expected) ? [] : `${name}: read as ${result}`;
  } catch (error) {
    return `${name}: ${error.message}`;
  }
});
conclude(failures, names.length, 'files read as expected');
