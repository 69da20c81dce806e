// Makes each schema of the JSON Schema test suite an endpoint's body, and posts each of its cases.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'lossless-json';
import { conclude, corpusPath, scratchProject } from './project.js';

const folder = corpusPath('json-schema');

/** Groups with a case that Ajv gets wrong, or whose schema `check` refuses. They are listed, but fail nothing. */
const known = new Set([
  'properties whose names are Javascript object property names',
  'unevaluatedItems with nested items',
  'unevaluatedItems with $dynamicRef',
  'unevaluatedItems depends on adjacent contains',
  'unevaluatedItems depends on multiple nested contains',
  'unevaluatedItems and contains interact to control item dependency relationship',
  'unevaluatedItems with minContains = 0',
  'unevaluatedItems can see annotations from if without then and else',
]);

/** Numbers keep their spelling, so that `1.0` is sent as that. Where `parse` would lose a key, JSON's own is used. */
function groupsOf(file) {
  const text = readFileSync(join(folder, file), 'utf8');
  const exact = parse(text);
  return JSON.parse(text).map((group, index) => ({
    ...(JSON.stringify(group).includes('"__proto__"') ? group : exact[index]),
    name: `${file}: ${group.description}`,
  }));
}

const groups = readdirSync(folder)
  .filter((file) => file.endsWith('.json'))
  .flatMap(groupsOf);
const fileOf = (index) => `apis/g${index}.yaml`;
const apiOf = ({ schema }) =>
  stringify({ security: 'public', endpoints: { 'POST /x': { body: { schema }, respond: {} } } });
const project = scratchProject(Object.fromEntries(groups.map((group, index) => [fileOf(index), apiOf(group)])));

let problems = [];
try {
  project.run('check', '--format', 'json');
} catch ({ stdout }) {
  problems = JSON.parse(stdout).problems;
}
for (const { file } of problems) project.remove(file);

const url = await project.serve();
const failures = [];
for (const [index, { name, tests }] of groups.entries()) {
  const refusal = problems.find(({ file }) => file === fileOf(index));
  for (const { description, data, valid } of tests) {
    if (refusal) {
      failures.push(`${name}: ${description}: check says ${refusal.message}`);
      continue;
    }
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/g${index}/x`, { method: 'POST', headers, body: stringify(data) });
    await response.arrayBuffer();
    if (response.status !== (valid ? 200 : 400)) failures.push(`${name}: ${description}: answered ${response.status}`);
  }
}
conclude(failures, groups.flatMap(({ tests }) => tests).length, 'cases pass', (failure) =>
  known.has(failure.split(': ')[1]),
);
