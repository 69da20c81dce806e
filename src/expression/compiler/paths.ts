import type { AnyNode, Identifier, MemberExpression } from 'acorn';
import { isRow } from '../../values/value.ts';
import { field, item, member } from '../operations/access.ts';
import { scalarOf, withoutParentheses } from './literals.ts';
import { type Code, type Program, quote, type Read } from './program.ts';

const LONGEST_PATH = 100;

/** A name or any other expression, and the fields that are read from it. */
export function emitPath(node: Identifier | MemberExpression, program: Program): Code {
  const members: MemberExpression[] = [];
  let root: AnyNode = node;
  for (; root.type === 'MemberExpression'; root = withoutParentheses(root.object)) members.push(root);
  if (members.length > LONGEST_PATH) return program.fault(`a path has at most ${LONGEST_PATH} parts`, node);
  members.reverse();

  let code: Code;
  if (root.type !== 'Identifier') code = program.emit(root);
  else code = program.locals.get(root.name) ?? emitName(root, members, program);
  for (const step of members) code = emitMember(code, step, program);
  return code;
}

/** The name in `a.name` or `a['name']`. */
export function staticName({ property, computed }: MemberExpression): string | undefined {
  if (!computed) return property.type === 'Identifier' ? property.name : undefined;
  const key = scalarOf(property);
  return typeof key === 'string' ? key : undefined;
}

function emitName(root: Identifier, members: MemberExpression[], program: Program): Code {
  const steps: Read['steps'] = [{ name: root.name, offset: root.start }];
  for (const step of members) {
    const name = staticName(step);
    if (name === undefined) break;
    steps.push({ name, offset: step.property.start });
  }
  const afterHyphen = /\.\w+(?:-\w+)*-$/.test(program.text.slice(Math.max(0, root.start - 60), root.start));
  program.reads.push({ path: program.path, steps, afterHyphen });
  return root.name === 'row' ? '(row ?? null)' : emitField('scope', root.name, program);
}

function emitMember(target: Code, node: MemberExpression, program: Program): Code {
  const name = staticName(node);
  if (name !== undefined) return emitField(target, name, program);
  const index = scalarOf(node.property);
  const key = program.emit(node.property);
  if (typeof index === 'number') return emitItem(target, key, program);
  return program.call(member, target, key, program.site(node, node.property));
}

export function emitItem(target: Code, index: Code, program: Program): Code {
  const list = program.variable();
  return `(Array.isArray(${list} = ${target}) ? ${list}[${index}] ?? null : ${program.call(item, list, index)})`;
}

const prototypes = [Array, String, Number, BigInt, Boolean].map((type) => type.prototype);

/** A plain property read wherever no value can inherit the name, since the engine makes that fastest. */
export function emitField(target: Code, name: string, program: Program): Code {
  const key = quote(name);
  if (name in Object.prototype) return program.call(field, target, key);
  const isBuiltIn = /^\d+$/.test(name) || prototypes.some((prototype) => Object.hasOwn(prototype, name));
  // The `length` of text and of a list is its own.
  if (!isBuiltIn || name === 'length') return `(${target}?.[${key}] ?? null)`;
  const value = program.variable();
  return `(${program.call(isRow, `${value} = ${target}`)} ? ${value}[${key}] ?? null : null)`;
}
