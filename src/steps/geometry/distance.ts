import * as z from 'zod';
import type { Compiled, Names } from '../../expression/scope.ts';
import { compileText, hasExpression } from '../../expression/template.ts';
import type { Cursor } from '../../source/cursor.ts';
import { invalid } from '../../values/data-error.ts';
import { lengthUnits, parseDistance } from '../../values/geometry/units.ts';

const expected = `a distance with its unit, such as 500m or 2km (${lengthUnits.join(', ')})`;

export const distanceSpec = z.string({
  error: (issue) => (issue.input === undefined ? undefined : `expected ${expected}`),
});

/** Compiles what `distanceSpec` takes, to metres. */
export function compileDistance(at: Cursor, names: Names, sign: 'any' | 'positive'): Compiled<number>['evaluate'] {
  const faultOf = (metres: number | undefined) => {
    if (metres === undefined) return `expected ${expected}`;
    return sign === 'positive' && metres < 0 ? 'the distance cannot be negative' : undefined;
  };
  if (!hasExpression(String(at.value))) {
    const metres = parseDistance(String(at.value));
    const fault = faultOf(metres);
    if (fault) at.error(fault);
    return () => metres ?? 0;
  }
  const { evaluate } = compileText(at, names);
  return (scope, row) => {
    const text = evaluate(scope, row);
    const metres = parseDistance(text);
    const fault = faultOf(metres);
    if (fault) throw invalid(`${String(at.path.at(-1))} is "${text.slice(0, 40)}": ${fault}`);
    return metres ?? 0;
  };
}
