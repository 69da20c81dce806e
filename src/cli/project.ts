import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Loaded, Loader } from '../project/load.ts';
import type { Revision } from '../project/revision.ts';
import { scan } from '../project/scan.ts';
import { configNames, definitionFolders } from '../project/snapshot.ts';
import { isError } from '../source/problem.ts';
import { Failure, type Globals } from './command.ts';

/** The project's folder, if it looks like one. */
export function projectDirectory({ directory }: Globals): string {
  const exists = (...path: string[]) => statSync(resolve(directory, ...path), { throwIfNoEntry: false });
  if (!exists()?.isDirectory()) throw new Failure(`there is no folder ${directory}`);
  if (![...configNames, ...definitionFolders].some((name) => exists(name))) {
    throw new Failure(
      `${resolve(directory)} has no flow.config.yaml, apis/ or workspaces/; name the project with -C <dir>`,
    );
  }
  return resolve(directory);
}

export function loadProject(options: Globals): Loaded {
  return new Loader(options.env).load(scan(projectDirectory(options)));
}

/** For commands that need a sound project. */
export function loadRevision(options: Globals): Revision {
  const { revision, problems } = loadProject(options);
  if (!revision) throw new Failure('the project has errors', { problems: problems.filter(isError) });
  return revision;
}
