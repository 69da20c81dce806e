import { conversionFunctions } from './library/conversion-functions.ts';
import type { Definition, Overloads } from './library/definition.ts';
import { listFunctions } from './library/list-functions.ts';
import { listMethods } from './library/list-methods.ts';
import { loopMethods } from './library/loop-methods.ts';
import { numberFunctions, numberMethods } from './library/number-functions.ts';
import { objectFunctions } from './library/object-functions.ts';
import { patternFunctions, patternMethods } from './library/patterns.ts';
import { textFunctions } from './library/text-functions.ts';
import { textMethods } from './library/text-methods.ts';
import { timeFunctions } from './library/time-functions.ts';

export { type Definition, exampleTime } from './library/definition.ts';

export interface Section {
  title: string;
  definitions: readonly Definition[];
}

/** Every function and method, in the order of the reference page. */
export const catalog: readonly Section[] = [
  { title: 'Types', definitions: conversionFunctions },
  { title: 'Numbers', definitions: [...numberFunctions, ...numberMethods] },
  { title: 'Text', definitions: [...textMethods, ...patternMethods, ...patternFunctions, ...textFunctions] },
  { title: 'Lists', definitions: [...listMethods, ...loopMethods, ...listFunctions] },
  { title: 'Objects', definitions: objectFunctions },
  { title: 'Times', definitions: timeFunctions },
];

const definitions = catalog.flatMap((section) => section.definitions);

export const functions = definitions.filter(({ isMethod }) => !isMethod);
export const methods = definitions.filter(({ isMethod }) => isMethod);

export const functionNamed: ReadonlyMap<string, Definition> = new Map(functions.map((each) => [each.name, each]));

export const methodsNamed: ReadonlyMap<string, Overloads> = methods.reduce(
  (named, method) => named.set(method.name, [...(named.get(method.name) ?? []), method]),
  new Map<string, Overloads>(),
);
