import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Loss, lossKinds } from '../apis/openapi/import/losses.ts';
import { type Imported, type ImportOptions, importApi } from '../apis/openapi/import.ts';
import { namespaceSpec } from '../apis/spec.ts';
import { namesUnder } from '../project/config.ts';
import { Loader } from '../project/load.ts';
import { scan } from '../project/scan.ts';
import type { Snapshot } from '../project/snapshot.ts';
import { isError } from '../source/problem.ts';
import { DataError, reasonOf } from '../values/data-error.ts';
import { counted, Failure, type Globals, print, tell } from './command.ts';

const EDITOR_SCHEMA = '.schemas/api.json';
const SHOWN_LOSSES = 3;

export function importSpec(
  options: Globals & { namespace: string; examples?: boolean; force?: boolean },
  spec: string,
): void {
  const { directory, namespace, examples } = options;
  const fault = namespaceSpec.safeParse(namespace).error?.issues[0]?.message;
  if (fault) throw new Failure(`"${namespace}" cannot be the namespace: ${fault}`);
  if (/\.test$/i.test(namespace))
    throw new Failure(`apis/${namespace}.yaml would be a file of tests; choose another namespace`);
  // An empty folder will do: this may be how a project starts.
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new Failure(`there is no folder ${directory}`);

  const file = `apis/${namespace}.yaml`;
  if (existsSync(join(directory, file)) && !options.force) throw new Failure(`${file} exists; --force replaces it`);
  const loader = new Loader(options.env);
  const snapshot = scan(directory);
  const others = { ...snapshot, files: new Map([...snapshot.files].filter(([path]) => path !== file)) };
  const { parts, config } = loader.load(others);
  const owner = parts.apis.get(namespace)?.file;
  if (owner) throw new Failure(`the namespace "${namespace}" is taken by ${owner}`);

  const users = config && namesUnder(config, 'oidc').length === 0 ? namesUnder(config, 'users') : [];
  const isUser = (name: string) => users.length === 0 || users.includes(name);
  const { text: body, ...result } = convert(spec, { namespace, examples, isUser });
  const hint = existsSync(join(directory, EDITOR_SCHEMA))
    ? `# yaml-language-server: $schema=../${EDITOR_SCHEMA}\n`
    : '';
  const bytes = Buffer.from(hint + body);
  verify(loader, others, file, bytes);
  write(join(directory, file), bytes);

  if (options.json) print(JSON.stringify({ file, namespace, ...result }, null, 2));
  else {
    tellLosses(result.losses);
    print(`wrote ${file}: ${counted(result.endpoints, 'endpoint')}, ${counted(result.schemas, 'schema')}`);
  }
}

function convert(spec: string, options: ImportOptions): Imported {
  let source: string;
  try {
    source = readFileSync(spec, 'utf8');
  } catch (error) {
    throw new Failure(`${spec} cannot be read: ${/^https?:/.test(spec) ? 'download it first' : reasonOf(error)}`);
  }
  try {
    return importApi(source, options);
  } catch (error) {
    throw error instanceof DataError ? new Failure(`${spec}: ${error.message}`) : error;
  }
}

/** What is wrong elsewhere in the project is no reason to refuse. */
function verify(loader: Loader, snapshot: Snapshot, file: string, bytes: Buffer): void {
  const added = {
    location: join(snapshot.root, file),
    size: bytes.length,
    stamp: '',
    readAt: 0,
    version: 'new',
    bytes,
  };
  const loaded = loader.load({ ...snapshot, files: new Map([...snapshot.files, [file, added]]) });
  const problems = loaded.problems.filter((problem) => isError(problem) && problem.file === file);
  if (problems.length > 0) throw new Failure(`${file} would not pass check, so it was not written`, { problems });
}

/** By a rename, so that a running server never sees half of it. */
function write(path: string, bytes: Buffer): void {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, bytes);
    renameSync(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new Failure(`${path} cannot be written: ${reasonOf(error)}`);
  }
}

function tellLosses(losses: readonly Loss[]): void {
  for (const [kind, meaning] of Object.entries(lossKinds)) {
    const alike = losses.filter((loss) => loss.kind === kind);
    if (alike.length === 0) continue;
    tell(`${meaning} (${alike.length}):`);
    for (const { at, detail } of alike.slice(0, SHOWN_LOSSES)) {
      tell(`  ${at}${detail ? `: ${detail}` : ''}`.replace(/\p{Cc}/gu, ' '));
    }
    if (alike.length > SHOWN_LOSSES) tell(`  and ${alike.length - SHOWN_LOSSES} more, which --json lists`);
  }
}
