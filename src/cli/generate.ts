import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Loader } from '../project/load.ts';
import { workspaceName } from '../project/revision.ts';
import { scan } from '../project/scan.ts';
import { Draft, Refusal } from '../project/starter/draft.ts';
import { isWorkspaceName } from '../project/starter/names.ts';
import { type Generated, planStarter } from '../project/starter/plan.ts';
import { writeAll } from '../project/starter/write.ts';
import { counted, Failure, type Globals, print, tell } from './command.ts';
import { projectDirectory } from './project.ts';

const SCHEMA = '.schemas/workspace.json';

export function generate(options: Globals & { name?: string }, namespace: string, endpoint: string): void {
  const name = options.name === undefined ? undefined : workspaceName(options.name.replace(/\.ya?ml$/i, ''));
  const snapshot = scan(projectDirectory(options));
  const project = new Draft(snapshot, new Loader(options.env));
  if (name !== undefined && !isWorkspaceName(name) && !project.loaded.parts.workspaces.has(name)) {
    throw new Failure('--name takes <repository>/<name>, such as shop/getItem', { exitCode: 2 });
  }
  const hasSchema = existsSync(join(snapshot.root, SCHEMA));
  const heading = hasSchema ? `# yaml-language-server: $schema=../../${SCHEMA}` : undefined;
  try {
    const { result, writes, errors } = planStarter(project, { namespace, endpoint, name, heading });
    writeAll(snapshot, writes);
    const written = [...new Set(writes.map(({ file }) => file))];
    print(options.json ? JSON.stringify({ ...result, written }, null, 2) : describe(result, written));
    if (errors.length > 0) tell(`the project still has ${counted(errors.length, 'error')}; see "millrace check"`);
  } catch (error) {
    throw error instanceof Refusal ? new Failure(error.message, { problems: error.problems }) : error;
  }
}

function describe({ endpoint, status, workspace, file, created, parameters }: Generated, written: string[]): string {
  const changes = Object.entries(parameters).flatMap(([change, names]) =>
    names.length > 0 ? `  ${change}: ${names.join(', ')}` : [],
  );
  const lines = written.flatMap((path) =>
    path === file ? [`${created ? 'created' : 'updated'} ${path}`, ...changes] : `updated ${path}`,
  );
  if (lines.length === 0) lines.push(`${file} is up to date`);
  return [...lines, `${endpoint} uses ${workspace} (${status})`].join('\n');
}
