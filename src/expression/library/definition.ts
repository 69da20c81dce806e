import { isNumeric } from '../../values/number.ts';
import type { Value } from '../../values/value.ts';
import { describeOperand, errorAt, type Site } from '../operations/site.ts';
import type { Parameter } from './parameters.ts';

/** A function or a method: what the compiler calls, and what the reference page says. */
export interface Definition {
  name: string;
  /** `round(number, digits?)` or `text.slice(start?, end?)` */
  signature: string;
  summary: string;
  /** An expression that needs no names. Its clock stands at `exampleTime`. */
  example: { expression: string; result: Value };
  /** A method's first parameter is its receiver. */
  isMethod: boolean;
  parameters: readonly Parameter[];
  /** Whether `run` is given the time, before the arguments. */
  needsClock: boolean;
  /** Never changes its arguments. It calls `refuse` where it has no result. */
  run: (...values: never[]) => Value;
}

/** The definitions that share a name, as `includes` of text and of a list do. */
export type Overloads = readonly [Definition, ...Definition[]];

export const exampleTime = '2027-01-31T08:30:00.000Z';

interface Spec<Values extends unknown[], Leading extends unknown[] = []> {
  name: string;
  parameters: { [Index in keyof Values]: Parameter<Values[Index]> };
  summary: string;
  example: [expression: string, result: Value];
  run: NoInfer<(...values: [...Leading, ...Values]) => Value>;
}

export function defineFunction<Values extends unknown[]>(spec: Spec<Values>): Definition {
  return define(spec, { isMethod: false, needsClock: false });
}

export function defineClockFunction<Values extends unknown[]>(spec: Spec<Values, [instant: number]>): Definition {
  return define(spec, { isMethod: false, needsClock: true });
}

export function defineMethod<Values extends unknown[]>(spec: Spec<Values>): Definition {
  return define(spec, { isMethod: true, needsClock: false });
}

function define(
  spec: Pick<Definition, 'name' | 'parameters' | 'summary'> & { example: [string, Value]; run: unknown },
  kind: Pick<Definition, 'isMethod' | 'needsClock'>,
): Definition {
  const { name, parameters, summary } = spec;
  const written = parameters.map(({ name, optional, rest, callback }) => {
    if (optional) return callback ? `(${name})?` : `${name}?`;
    return rest ? `...${name}` : name;
  });
  const receiver = kind.isMethod ? `${written.shift()}.` : '';
  const [expression, result] = spec.example;
  // `Spec` ties `run` to the parameters, and generated code tests each argument against them before it calls.
  const run = spec.run as Definition['run'];
  const signature = `${receiver}${name}(${written.join(', ')})`;
  return { ...kind, name, signature, summary, example: { expression, result }, parameters, run };
}

/** The outcome of a call that no overload accepts: an error for a wrong type, and otherwise null for a null. */
export function mismatch(overloads: Overloads, values: Value[], site: Site): null {
  const fitting = overloads.find(({ parameters }) => parameters[0]?.accepts(values[0]));
  const { parameters, name, isMethod } = fitting ?? overloads[0];
  const index = values.findIndex((value, index) => value !== null && !parameters[index]?.accepts(value));
  const value = values[index];
  if (value === undefined) return null;

  const expected = (fitting ? [fitting] : overloads)
    .map((overload) => overload.parameters[index]?.expected)
    .join(' or ');
  let fix = '';
  if (typeof value === 'string' && expected.includes('number')) fix = `; write number(${site.operands[index]})`;
  else if (isNumeric(value) && expected.includes('text')) fix = `; write text(${site.operands[index]})`;
  const needs = isMethod && index === 0 ? 'is a method of' : 'needs';
  throw errorAt(site, `${describeOperand(site, index, value)}, but ${name} ${needs} ${expected}${fix}`);
}
