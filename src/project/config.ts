import { literalCredentials } from '../connections/connections.ts';
import type { Compiled, Names } from '../expression/scope.ts';
import { compileTemplate, hasExpression } from '../expression/template.ts';
import { checkJobsConfig } from '../jobs/spec.ts';
import { builtInFolders } from '../pipeline/files.ts';
import { uploadFolder } from '../pipeline/uploads.ts';
import { Cursor } from '../source/cursor.ts';
import type { Problem } from '../source/problem.ts';
import type { Locator, SourceFile } from '../source/source-file.ts';
import { readKnown, readSpec } from '../source/spec.ts';
import { unknown } from '../source/suggest.ts';
import { defaultLimits, type Limits, limitsSpec } from '../values/limits.ts';
import { getField, isRow, type Row, setField, type Value } from '../values/value.ts';
import { environmentsSpec, settingsSpec } from './config-spec.ts';

/** `flow.config.yaml` for one environment, with `env` and `secrets` not yet filled in. */
export interface Config {
  locator: Locator;
  value: Row;
  /** Each text that holds an expression. */
  expressions: ReadonlyMap<string, Compiled>;
  limits: Limits;
}

const names: Names = { env: 'any', secrets: 'any' };

/** Checks every environment, and gives the chosen one. */
export function loadConfig(file: SourceFile, environment: string | undefined, reported: Problem[]): Config {
  const problems = [...file.problems];
  const top = Cursor.of(file, problems);
  if (top.value !== undefined && top.value !== null && !isRow(top.value)) readSpec(settingsSpec, top);
  const { environments: _, ...base } = isRow(top.value) ? top.value : {};
  const overlays = top.at('environments');
  readSpec(environmentsSpec, overlays);
  if (environment !== undefined && file.value !== undefined && !overlays.keys().includes(environment)) {
    overlays.error(unknown('environment', environment, overlays.keys()), 'key');
  }

  const literals = new Set<string>();
  let chosen = check(file, base, problems, literals);
  for (const [name, { value }] of overlays.entries()) {
    const locator: Locator = {
      locate: (path, aim) =>
        file.locate(overlays.at(name, ...path).value === undefined ? path : ['environments', name, ...path], aim),
    };
    const config = check(locator, isRow(value) ? merge(base, value) : base, problems, literals);
    if (name === environment) chosen = config;
  }
  // A credential that should not be in the file must not reach a log or a review comment either.
  const mask = (source: string) => [...literals].reduce((text, literal) => text.replaceAll(literal, '***'), source);
  reported.push(...problems.map((problem) => ({ ...problem, source: mask(problem.source) })));
  return chosen;
}

/** Maps merge, a null removes its key, and anything else replaces. */
function merge(base: Row, overlay: Row): Row {
  const merged = { ...base };
  for (const [key, value] of Object.entries(overlay)) {
    const below = getField(base, key);
    if (value === null) delete merged[key];
    else setField(merged, key, isRow(value) && isRow(below) ? merge(below, value) : value);
  }
  return merged;
}

function check(locator: Locator, value: Row, problems: Problem[], literals: Set<string>): Config {
  const at = new Cursor(locator, value, problems);
  const keys = at.keys().filter((key) => key !== 'limits' && getField(value, key) !== null);
  const spec = settingsSpec.extend({ environments: environmentsSpec });
  readKnown(spec, at.holding(Object.fromEntries(keys.map((key) => [key, getField(value, key)]))), hasExpression);
  const limits = readSpec(limitsSpec, at.at('limits').holding(value.limits ?? {})) ?? defaultLimits;

  const expressions = new Map<string, Compiled>();
  for (const leaf of leaves(at)) {
    // An engine rule is about engines, and is evaluated for each of them.
    const isRule = leaf.path[0] === 'queues' && leaf.path.at(-1) === 'match';
    if (typeof leaf.value !== 'string' || !hasExpression(leaf.value) || isRule) continue;
    const compiled = compileTemplate(leaf, names);
    expressions.set(leaf.value, compiled);
    const whole = compiled.references.find((path) => path.length < 2);
    if (whole) leaf.error(`name one variable, as in ${whole[0]}.NAME`);
  }
  for (const [name, user] of at.at('users').entries()) {
    const token = user.at('token').value;
    const isSecret =
      typeof token === 'string' &&
      expressions.get(token)?.references.length &&
      !/['"`]/.test(token.replace(/\[.*?\]/g, ''));
    if (token === undefined || isSecret) continue;
    literals.add(String(token));
    const secret = `${name.toUpperCase().replace(/\W/g, '_')}_TOKEN`;
    user
      .at('token')
      .error(
        `a token must not stand in the file; write \${{ secrets.${secret} }}, or use a tokenHash from "millrace token"`,
        'key',
      );
  }
  for (const [, connection] of at.at('connections').entries()) {
    for (const { path, value: literal } of literalCredentials(connection.value)) {
      literals.add(literal);
      connection.at(...path).error('a credential must not stand in the file; write it as ${{ secrets.NAME }}', 'key');
    }
  }
  for (const name of bucketNames({ locator, value })) {
    const isTaken = [...builtInFolders, uploadFolder, ...at.at('folders').keys()].includes(name);
    if (isTaken)
      at.at('connections', name).error(`a bucket is a folder, and there is a folder "${name}" already`, 'key');
  }
  checkJobsConfig(at);
  for (const [name, folder] of at.at('folders').entries()) {
    const isReserved = name === uploadFolder || (builtInFolders.includes(name) && name !== 'data');
    if (isReserved) folder.error(`the folder "${name}" is built in; choose another name`, 'key');
  }
  return { locator, value, expressions, limits };
}

function leaves(at: Cursor): Cursor[] {
  if (Array.isArray(at.value)) return at.items().flatMap(leaves);
  return isRow(at.value) ? at.entries().flatMap(([, inner]) => leaves(inner)) : [at];
}

/** The `s3` connections, each of which is a folder too. */
export function bucketNames({ locator, value }: Pick<Config, 'locator' | 'value'>): string[] {
  const connections = new Cursor(locator, value, []).at('connections').entries();
  return connections.flatMap(([name, at]) => (at.at('type').value === 's3' ? name : []));
}

export function secretVars({ locator, value, expressions }: Config): string[] {
  const holdsSecret = (leaf: Cursor) =>
    expressions.get(String(leaf.value))?.references.some(([name]) => name === 'secrets');
  const vars = new Cursor(locator, value, []).at('vars').entries();
  return vars.flatMap(([name, at]) => (leaves(at).some(holdsSecret) ? name : []));
}

/** The names under one of the config's maps. They are always literal. */
export function namesUnder({ value }: Config, key: string): string[] {
  const map: Value = getField(value, key);
  return isRow(map) ? Object.keys(map) : [];
}
