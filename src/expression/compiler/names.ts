import { nearest, unknown } from '../../source/suggest.ts';
import { functionNamed } from '../catalog.ts';
import type { Names, Shape } from '../scope.ts';
import { hostObjects, nameHabit } from './habits.ts';
import type { Fault, Read } from './program.ts';

/** The first name or field of a path that does not exist. */
export function checkRead(read: Read, names: Names): Fault | undefined {
  let shape: Shape = names;
  for (const [index, { name, offset }] of read.steps.entries()) {
    if (shape === 'any') return undefined;
    const inner: Shape | undefined = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (inner === undefined) {
      const owner = read.steps.slice(0, index).map((step) => step.name);
      const message = index === 0 ? unknownName(name, read, names) : unknownField(name, owner.join('.'), shape);
      return { path: read.path, offset, message };
    }
    shape = inner;
  }
  return undefined;
}

function unknownField(name: string, owner: string, shape: Names): string {
  const fields = Object.keys(shape);
  const message = unknown(`${owner} field`, name, fields);
  return fields.length > 0 ? message : `${message}; ${owner} has no fields here`;
}

function unknownName(name: string, read: Read, names: Names): string {
  const known = Object.keys(names);
  const start = `unknown name "${name}"`;
  if (name === 'env' || name === 'secrets') {
    return `"${name}" exists only in flow.config.yaml; read it there, into ${name === 'env' ? '"vars" or ' : ''}a connection`;
  }
  if (read.afterHyphen) return `${start}; a field with "-" in its name is written in brackets, as in headers['x-id']`;
  if (hostObjects.has(name)) return `${start}; JavaScript's globals do not exist here, only functions such as round(x)`;
  const habit = nameHabit(name);
  if (habit) return habit;
  const isBare = read.steps.length === 1;
  const misspelt = nearest(name, known) !== undefined;
  if (known.includes('row') && (isBare || !misspelt) && name !== 'request') {
    const other = misspelt ? ` or "${nearest(name, known)}"` : '';
    return `${start}; did you mean "row.${name}"${other}?${isBare ? ` If it is text, quote it: '${name}'` : ''}`;
  }
  if (functionNamed.has(name) && !misspelt) return `"${name}" is a function; call it, as in ${name}(…)`;
  return known.length > 0 ? unknown('name', name, known) : `${start}; no names are in scope here`;
}
