import { hash } from 'node:crypto';
import { posix } from 'node:path';
import * as z from 'zod';
import { toRecords } from '../pipeline/render.ts';
import type { ScriptSession } from '../pipeline/scripts.ts';
import { defineStep } from '../pipeline/step.ts';
import { DataError } from '../values/data-error.ts';
import { parseJson } from '../values/json.ts';

/** A path that starts with a dot is from the workspace's folder, and any other from the project's. */
export function scriptPath(written: string, workspaceFile: string): string {
  return posix.join(/^\.\.?\//.test(written) ? posix.dirname(workspaceFile) : '.', written);
}

export const mayHoldScript = (path: string) => !/^(?:\.\.|resources|data)\//.test(path);

export const scriptFile = /[\w@./-]+\.[cm]?[jt]s\b/;

export const script = defineStep({
  name: 'script',
  summary: "Calls a TypeScript module's default export with each record, in a process of its own. The run is a job.",
  options: z
    .string()
    .regex(new RegExp(`^${scriptFile.source}$`), 'expected the path of a .ts or .js file')
    .describe("The module's path: from the project, or from the workspace if it starts with `./`."),
  example: {
    files: {
      'scripts/initials.ts':
        'export default (row: { name: string }) => ({ initials: row.name.replace(/[^A-Z]/g, "") });\n',
    },
    input: [{ name: 'Portside GmbH' }],
    steps: '- script: scripts/initials.ts',
    output: [{ initials: 'PGH' }],
  },
  link(written, linker) {
    const path = scriptPath(written, linker.at.position().file);
    if (!mayHoldScript(path)) return linker.at.error('a script lies in the project, outside resources/ and data/');
    const code = linker.file(path)?.toString();
    if (code === undefined) return linker.at.error(`there is no file ${path}`);
    const bundle = { path, code, version: hash('sha256', code) };

    return {
      needsEngine: true,
      effects: true,
      gives: () => 'tree',
      start(run, out) {
        const { services, scope } = run;
        let session: ScriptSession | undefined;
        run.onEnd(() => session?.release());
        return {
          async batch(rows) {
            session ??= services.scripts(bundle, run.deadline.signal, (level, message) =>
              services.log.write(level, message),
            );
            const results = await session.run(rows, {
              params: scope.params,
              vars: scope.vars,
              state: scope.state,
              job: scope.job,
            });
            for (const [index, result] of results.entries()) {
              if ('json' in result) out.sendAll(toRecords(parseJson(result.json, services.limits.nesting + 1)));
              else out.reject(rows[index] ?? {}, new DataError(result.code, result.message));
            }
          },
        };
      },
    };
  },
});
