import { text } from 'node:stream/consumers';
import { compileTemplate, hasExpression } from '../../../expression/template.ts';
import type { Files } from '../../../pipeline/files.ts';
import type { Maybe } from '../../../pipeline/flow.ts';
import type { Linker } from '../../../pipeline/step.ts';
import { DataError, invalid, messageOf } from '../../../values/data-error.ts';
import type { Caller } from './caller.ts';
import { type Operation, readOperations } from './openapi.ts';
import { findOperation, type Report, targetOf } from './operation.ts';
import type { HttpOptions } from './options.ts';
import type { Target } from './target.ts';
import { absolute, resolveUrl } from './url.ts';

/** Steps and revisions share a file's bytes, and so its operations. */
const parsed = new WeakMap<Buffer, Operation[]>();

export type LateTarget = (caller: Caller, files: Files) => Maybe<Target>;

/** Compiles `spec`, `operation` and `parameters`. A document that the revision does not hold is verified at first use. */
export function compileSpec(spec: string, options: HttpOptions, linker: Linker): Target | LateTarget | undefined {
  const { at } = linker;
  const parameters = compileTemplate(at.at('parameters'), linker.rowNames);
  const isFile = spec.startsWith('resources/');
  for (const key of ['url', 'method'] as const) {
    if (options[key] !== undefined) at.at(key).error(`"${key}" comes from the operation; remove it`, 'key');
  }
  if (options.operation === undefined) return at.at('spec').error('"spec" needs an "operation"', 'key');
  if (hasExpression(spec)) return at.at('spec').error('a spec is named as it is, without ${{ }}');
  if (!isFile && !absolute.test(spec) && !(spec.startsWith('/') && options.connection)) {
    return at
      .at('spec')
      .error('expected a file in resources/, a URL, or a "connection" and a path that starts with "/"');
  }

  function verify(operations: Operation[], report: Report, fetchedFrom?: URL): Target | undefined {
    const operation = findOperation(operations, options, report);
    if (operation && !options.connection && !fetchedFrom && !absolute.test(operation.server)) {
      report(['spec'], 'the document names no server; add a "connection"');
    }
    return operation && targetOf(operation, parameters, fetchedFrom);
  }

  if (isFile) linker.path(at.at('spec'), 'read');
  const bytes = isFile ? linker.file(spec) : undefined;
  if (!bytes) return atFirstUse(spec, isFile, verify);
  try {
    parsed.set(bytes, parsed.get(bytes) ?? readOperations(bytes.toString()));
  } catch (error) {
    return at.at('spec').error(messageOf(error));
  }
  return verify(parsed.get(bytes) ?? [], (path, message, aim) => at.at(...path).error(message, aim));
}

type Verify = (operations: Operation[], report: Report, fetchedFrom?: URL) => Target | undefined;

/** Each run loads the document for itself until one succeeds, so that none waits on a request that another may abort. */
function atFirstUse(spec: string, isFile: boolean, verify: Verify): LateTarget {
  const targets = new Map<string, Target>();

  async function load(key: string, source: Promise<string>, url: URL | undefined): Promise<Target> {
    try {
      const faults: string[] = [];
      const target = verify(readOperations(await source), (_, message) => faults.push(message), url);
      if (!target || faults.length > 0) throw invalid(faults.join('; '));
      targets.set(key, target);
      return target;
    } catch (error) {
      throw error instanceof DataError ? new DataError(error.code, `\`spec\`: ${error.message}`) : error;
    }
  }

  return (caller, files) => {
    const url = isFile ? undefined : resolveUrl(spec, caller.base);
    const key = url?.href ?? files.version(spec);
    const download = async (url: URL) =>
      String((await caller.call({ method: 'GET', url, headers: {} }, url, true)).bytes);
    return targets.get(key) ?? load(key, url ? download(url) : text(files.read(spec)), url);
  };
}
