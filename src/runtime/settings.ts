import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import type { Config } from '../project/config.ts';
import { type Settings, settingsSpec } from '../project/config-spec.ts';
import { Cursor } from '../source/cursor.ts';
import { fileProblem, isError, orderProblems, type Problem } from '../source/problem.ts';
import { readSpec } from '../source/spec.ts';
import { messageOf, reasonOf, systemCode } from '../values/data-error.ts';
import { isRow, type Row, type Value } from '../values/value.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Resolved {
  /** Only if no problem is an error. */
  settings: Settings | undefined;
  adminToken: string | undefined;
  /** The values to keep out of every output. */
  secrets: string[];
  problems: Problem[];
}

/** Fills in `env` and `secrets`. It reads them afresh each time, so a rotated secret needs no restart. */
export function resolveSettings(config: Config, root: string, environment: Environment): Resolved {
  const problems: Problem[] = [];
  const layers = [environment, readDotEnv(root, problems)];
  const secrets: string[] = [];
  const unusable = new Map<string, string>();
  const own = (layer: Environment, name: string) => (Object.hasOwn(layer, name) && layer[name]) || undefined;

  /** The variable, or else the file that `NAME_FILE` names; in the environment, or else in `.env`. */
  function secret(name: string): { value: string } | { reason: string } {
    for (const layer of layers) {
      const file = own(layer, `${name}_FILE`);
      try {
        const value = own(layer, name) ?? (file && readFileSync(resolve(root, file), 'utf8').replace(/\r?\n$/, ''));
        if (!value) continue;
        secrets.push(value);
        return { value };
      } catch (error) {
        return { reason: `the file that ${name}_FILE names cannot be read: ${reasonOf(error)}` };
      }
    }
    return { reason: `set the variable ${name} or ${name}_FILE, or add it to .env` };
  }

  function evaluate(at: Cursor, text: string): Value | undefined {
    const template = config.expressions.get(text);
    if (!template) return text;
    const scope: { $clock: () => number; env: Row; secrets: Row } = { $clock: Date.now, env: {}, secrets: {} };
    for (const [kind, name = ''] of template.references) {
      const found =
        kind === 'secrets' ? secret(name) : { value: layers.map((layer) => own(layer, name)).find(Boolean) ?? null };
      if ('value' in found) scope[kind === 'secrets' ? kind : 'env'][name] = found.value;
      else if (!text.includes('??')) {
        if (at.path[0] === 'connections') unusable.set(String(at.path[1]), `the secret ${name} is missing`);
        return at.warn(`the secret ${name} is missing: ${found.reason}`);
      }
    }
    try {
      return template.evaluate(scope, null) ?? undefined;
    } catch (error) {
      return at.error(messageOf(error));
    }
  }

  /** A value that comes out missing is left out, so that its default holds. */
  function fill(at: Cursor, value: Value): Value | undefined {
    if (typeof value === 'string') return evaluate(at, value);
    if (Array.isArray(value))
      return value.map((item, index) => fill(at.at(index), item)).filter((item) => item !== undefined);
    if (!isRow(value)) return value;
    const entries = Object.entries(value).map(([key, inner]) => [key, fill(at.at(key), inner)] as const);
    const isKept = (inner: Value | undefined) => inner !== undefined && (inner !== null || at.path.length > 0);
    return Object.fromEntries(entries.flatMap(([key, inner]) => (isKept(inner) ? [[key, inner ?? null]] : [])));
  }

  const at = new Cursor(config.locator, config.value, problems);
  const filled = fill(at, config.value);
  const connections = isRow(filled) && isRow(filled.connections) ? filled.connections : {};
  for (const name of unusable.keys()) delete connections[name];
  const settings: Settings | undefined = readSpec(settingsSpec, at.holding(filled));
  for (const [name, missing] of unusable) {
    if (settings) settings.connections[name] = { type: String(at.at('connections', name, 'type').value), missing };
  }
  const admin = secret('MILLRACE_ADMIN_TOKEN');
  return {
    settings: problems.some(isError) ? undefined : settings,
    adminToken: 'value' in admin ? admin.value : undefined,
    secrets,
    problems: orderProblems(problems).map((problem) => ({ ...problem, message: redact(problem.message, secrets) })),
  };
}

function readDotEnv(root: string, problems: Problem[]): Environment {
  try {
    // It holds only texts.
    return parseEnv(readFileSync(join(root, '.env'), 'utf8').replace(/^\uFEFF/, '')) as Environment;
  } catch (error) {
    // A Python environment is a folder of this name.
    const isAbsent = systemCode(error) === 'ENOENT' || systemCode(error) === 'EISDIR';
    if (!isAbsent) problems.push(fileProblem('.env', `cannot be read: ${reasonOf(error)}`, 'warning'));
    return {};
  }
}

/** Shorter values would match ordinary words, and so give themselves away. */
const SHORTEST_SECRET = 4;

export function redact(text: string, secrets: readonly string[]): string {
  let clean = text;
  for (const secret of secrets) {
    if (secret.length < SHORTEST_SECRET) continue;
    // A message may quote it as JSON, or as part of a URL.
    for (const form of [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
      clean = clean.replaceAll(form, '***');
  }
  return clean;
}
