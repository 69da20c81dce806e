import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { link } from '../scripts/reference/markdown.js';
import { catalog } from '../src/expression/catalog.ts';
import { steps } from '../src/steps/steps.ts';
import { repository } from './harness.ts';

const folder = join(repository, 'docs/reference');
const page = (name) => readFileSync(join(folder, name), 'utf8');

test('the reference pages and the editor schemas are current', () => {
  const script = join(repository, 'scripts/reference.js');
  const { status, stderr } = spawnSync(process.execPath, [script, '--check'], { encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test('every step, function and command is in the reference', () => {
  for (const { name } of steps) expect(page('steps.md')).toContain(`## \`${name}\``);
  for (const { name } of catalog.flatMap(({ definitions }) => definitions))
    expect(page('functions.md')).toContain(`${name}(`);
  expect(page('commands.md')).toContain('| `--name <repository/name>` |');
});

test.each(readdirSync(folder))('each link within %s leads to a heading', (name) => {
  const targets = [...page(name).matchAll(/^## (.*)/gm)].map(([, heading]) => link('', heading).slice(2));
  for (const [target] of page(name).matchAll(/(?<=\])\(#.*?\)/g)) expect(targets).toContain(target);
});
