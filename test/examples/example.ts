import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { makeProject, repository } from '../harness.ts';

/** A copy of the repository's own project. */
export function copyExample() {
  const project = makeProject();
  for (const name of ['flow.config.yaml', 'apis', 'workspaces', 'automations', 'resources']) {
    cpSync(join(repository, name), project.path(name), { recursive: true });
  }
  return project;
}
