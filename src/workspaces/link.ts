import * as z from 'zod';
import type { Names } from '../expression/scope.ts';
import { runNames } from '../pipeline/run.ts';
import type { Runnable } from '../pipeline/services.ts';
import type { Linker } from '../pipeline/step.ts';
import type { Cursor } from '../source/cursor.ts';
import { readEntries, readSpec } from '../source/spec.ts';
import { nearest, unknown } from '../source/suggest.ts';
import { respond } from '../steps/respond.ts';
import { steps } from '../steps/steps.ts';
import { checkPath, type Folders } from './paths.ts';
import { type Declaration, stepKeys } from './spec.ts';
import { type Part, wire } from './wiring.ts';

/** What the rest of the project answers while a workspace is linked. */
export interface Surroundings extends Folders, Pick<Linker, 'workspace' | 'schemas' | 'connection' | 'file'> {
  /** `vars`, with the fields that it has. */
  names: Names;
}

export interface Workspace extends Declaration, Runnable {
  /** The ports of its `emit` steps. */
  emits: ReadonlySet<string>;
  /** What its result depends on, besides its own file, its input and `vars`. */
  uses: {
    workspaces: Set<string>;
    namespaces: Set<string>;
    /** How the paths that it reads begin. */
    paths: Set<string>;
  };
}

const kinds = new Map(steps.map((step) => [step.name, step]));
const commonSpec = z.strictObject(stepKeys);

export function linkWorkspace(declaration: Declaration, at: Cursor, around: Surroundings): Workspace | undefined {
  const uses: Workspace['uses'] = { workspaces: new Set(), namespaces: new Set(), paths: new Set() };
  const shape = (fields: Iterable<string>) => Object.fromEntries([...fields].map((name) => [name, 'any' as const]));
  const names: Names = {
    params: shape(declaration.parameters.keys()),
    state: shape(at.at('state').keys()),
    ...around.names,
    ...runNames,
  };
  const linker: Omit<Linker, 'at'> = {
    names,
    rowNames: { row: 'any', ...names },
    top: at,
    connection: around.connection,
    file(path) {
      uses.paths.add(path);
      return around.file(path);
    },
    workspace(name) {
      const signature = around.workspace(name);
      if (signature) uses.workspaces.add(signature.name);
      return signature;
    },
    schemas(name, namespace) {
      uses.namespaces.add(namespace);
      return around.schemas(name, namespace);
    },
    path(path, access) {
      const start = checkPath(path, access, around);
      if (access === 'read') uses.paths.add(start);
    },
  };

  for (const [name, { type, default: path }] of declaration.parameters) {
    if (type === 'file' && typeof path === 'string') checkPath(at.at('parameters', name, 'default'), 'name', around);
  }
  if (typeof at.at('transaction').value === 'string')
    around.connection(at.at('transaction'), ['postgres', 'mysql', 'sqlite']);
  const written = Array.isArray(at.at('steps').value) ? at.at('steps').items() : [];
  const parts = written.map((step) => readStep(step, linker));
  const last = parts.at(-1);
  if (last && !last.plan?.portsOnly && !parts.some(({ kind }) => kind === respond.name)) {
    parts.push(readStep(last.at.holding({ respond: {} }), linker));
  }
  const graph = wire(parts);
  const emits = new Set(parts.flatMap(({ plan }) => plan?.emits ?? []));
  return graph && { ...declaration, graph, uses, emits };
}

function readStep(at: Cursor, linker: Omit<Linker, 'at'>): Part {
  const own = at.keys().filter((key) => !Object.hasOwn(stepKeys, key));
  const common = Object.fromEntries(
    at.entries().flatMap(([key, { value }]) => (own.includes(key) ? [] : [[key, value]])),
  );
  const { id, catch: codes } = readEntries(commonSpec, at.holding(common)) ?? {};
  const [kind, second] = own.filter((key) => kinds.has(key));
  const step = kinds.get(kind ?? '');

  if (second !== undefined)
    at.at(second).error(`a step does one thing; start "${second}" on a new line with "- "`, 'key');
  if (own.length === 0) at.error('expected a step, such as "filter: row.size > 1"');
  for (const key of own.filter((name) => !kinds.has(name))) {
    const isOption = step && !nearest(key, Object.keys(stepKeys));
    const message = isOption
      ? `unknown key "${key}"; if it belongs to "${step.name}", indent it further`
      : unknown(step ? 'key' : 'step', key, [...(step ? [] : kinds.keys()), ...Object.keys(stepKeys)]);
    at.at(key).error(message, 'key');
  }
  if (!step) return { at, id, kind: '', catch: codes, ports: [], plan: undefined };

  const written = at.at(step.name);
  const isBare = written.value === null && step.options.safeParse({}).success;
  const options = isBare ? written.holding({}) : written;
  const settled = readSpec(step.options, options);
  const plan = settled === undefined ? undefined : step.link(settled, { ...linker, at: options });
  return {
    at,
    id,
    kind: step.name,
    catch: codes,
    ports: [...Object.keys(step.ports ?? {}), ...(plan?.ports ?? [])],
    plan,
  };
}
