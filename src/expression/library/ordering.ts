import { compare } from '../../values/compare.ts';
import { describeType, type Value } from '../../values/value.ts';
import { refuse } from '../operations/site.ts';

/** Ascending order, with null last. Lists order by their items in turn, which gives a sort several keys. */
export function ascending(a: Value, b: Value): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let index = 0; index < a.length && index < b.length; index++) {
      const order = ascending(a[index] ?? null, b[index] ?? null);
      if (order !== 0) return order;
    }
    return Math.sign(a.length - b.length);
  }
  const order = compare(a, b);
  if (order !== undefined) return order;
  return refuse(`${describeType(a)} and ${describeType(b)} have no order; use only numbers or only texts`);
}
