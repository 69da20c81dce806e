import * as z from 'zod';
import type { Compiled, Names } from '../../expression/scope.ts';
import { compileText, hasExpression } from '../../expression/template.ts';
import type { Cursor } from '../../source/cursor.ts';
import { crsSpec, normalizeCrs } from '../../values/geometry/crs.ts';

/** A coordinate system, which may be computed. */
export const crsOption = z
  .string({ error: (issue) => (issue.input === undefined ? undefined : 'expected a code such as EPSG:3857') })
  .superRefine((text, context) => {
    const message = hasExpression(text) ? undefined : crsSpec.safeParse(text).error?.issues[0]?.message;
    if (message) context.addIssue({ code: 'custom', message });
  });

/** Left out, it is WGS84. */
export function compileCrs(at: Cursor, names: Names): Compiled<string | undefined>['evaluate'] {
  if (at.value === undefined) return () => undefined;
  const { evaluate } = compileText(at, names);
  let last: { text: string; crs: string | undefined } | undefined;
  return (scope, row) => {
    const text = evaluate(scope, row);
    if (last?.text !== text) last = { text, crs: normalizeCrs(text) };
    return last.crs;
  };
}
