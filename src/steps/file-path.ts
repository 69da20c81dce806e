import type { Compiled } from '../expression/scope.ts';
import { compileText } from '../expression/template.ts';
import { cannotWrite } from '../formats/format.ts';
import { formatName, formatNamed, formatOfPath } from '../formats/formats.ts';
import { readOptions, writeOptions } from '../formats/options.ts';
import { unknownFormat } from '../pipeline/records.ts';
import type { Linker } from '../pipeline/step.ts';
import type { Cursor } from '../source/cursor.ts';

export const formatOption = formatName.optional().describe("Default: by the file's extension.");

/** Compiles the path of a file of records, and checks as much of it as is literal. */
export function compileFilePath(at: Cursor, linker: Linker, access: 'read' | 'write'): Compiled<string> {
  const path = compileText(at, linker.rowNames);
  linker.path(at, access);
  const named = linker.at.at('format').value;
  const format = typeof named === 'string' ? formatNamed(named) : formatOfPath(String(at.value));
  if (format?.readOnly && access === 'write') at.error(cannotWrite(format.name));
  if (!format && path.constant) at.error(unknownFormat);
  const options = Object.keys(access === 'read' ? readOptions : writeOptions);
  const taken: readonly string[] = format?.takes?.[access] ?? options;
  for (const key of linker.at.keys().filter((name) => options.includes(name) && !taken.includes(name))) {
    linker.at
      .at(key)
      .error(`"${key}" means nothing to ${access === 'read' ? 'a reader' : 'a writer'} of ${format?.name}`, 'key');
  }
  return path;
}
