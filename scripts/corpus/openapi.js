// Imports every OpenAPI document of a folder through the built command, exports it, and imports the export.
// The folder's operations.json gives each file's count of operations.
import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Validator } from '@seriousme/openapi-schema-validator';
import { corpusPath } from './project.js';

const folder = corpusPath('openapi');
const flags = process.argv.slice(3);

const command = process.env.MILLRACE_COMMAND ?? fileURLToPath(new URL('../../dist/millrace.js', import.meta.url));
const validator = new Validator();

function demand(condition, message) {
  if (!condition) throw new Error(message);
}

async function roundTrip(name, expected, project) {
  const millrace = async (...args) =>
    (await promisify(execFile)(process.execPath, [command, '-C', project, ...args], { maxBuffer: 2 ** 30 })).stdout;
  const importFile = async (spec) => {
    const report = await millrace('import', spec, '--namespace', 'corpus', '--force', '--json', ...flags);
    return { ...JSON.parse(report), text: await readFile(join(project, 'apis/corpus.yaml'), 'utf8') };
  };

  const first = await importFile(resolve(folder, name));
  // `export` refuses a project that fails `check`.
  const exported = await millrace('export', 'corpus');
  const document = JSON.parse(exported);
  const count = Object.values(document.paths).flatMap(Object.keys).length;
  demand(count === expected, `exports ${count} operations, not ${expected}`);
  const { valid, errors } = await validator.validate(document);
  demand(valid, `the export is not valid: ${JSON.stringify(errors)?.slice(0, 1000)}`);

  await writeFile(join(project, 'export.json'), exported);
  const second = await importFile(join(project, 'export.json'));
  // An export depends on the file alone, so equal files have equal exports.
  const [before, after] = [first.text.split('\n'), second.text.split('\n')];
  const line = before.findIndex((text, index) => text !== after[index]);
  demand(first.text === second.text, `importing the export changes line ${line + 1}: ${before[line]} | ${after[line]}`);
  return `${count} operations, ${first.schemas} schemas, ${first.losses.length} parts listed`;
}

const waiting = Object.entries(JSON.parse(await readFile(join(folder, 'operations.json'), 'utf8')));
// The largest go first, so that no worker is left alone with one at the end.
waiting.sort(([, a], [, b]) => a - b);

async function work() {
  while (waiting.length > 0) {
    const [name, expected] = waiting.pop();
    const project = await mkdtemp(join(tmpdir(), 'millrace-corpus-'));
    try {
      console.log(`ok    ${name}: ${await roundTrip(name, expected, project)}`);
    } catch (error) {
      console.log(`FAIL  ${name}: ${error.message}`);
      process.exitCode = 1;
    } finally {
      await rm(project, { recursive: true });
    }
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
