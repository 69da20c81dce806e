import type { AnyNode, Literal, ObjectExpression, Property, TemplateLiteral } from 'acorn';
import { fromBigInt } from '../../values/number.ts';
import { concatenate, fieldName, spreadFields, spreadItems } from '../operations/access.ts';
import { toText } from '../operations/text.ts';
import { type Code, type Program, quote } from './program.ts';

type Scalar = null | boolean | number | bigint | string;

export function withoutParentheses(node: AnyNode): AnyNode {
  let inner = node;
  while (inner.type === 'ParenthesizedExpression' || inner.type === 'ChainExpression') inner = inner.expression;
  return inner;
}

/** The value of a node that is a plain literal. */
export function scalarOf(node: AnyNode): Scalar | undefined {
  if (node.type !== 'Literal' || node.regex || node.value instanceof RegExp) return undefined;
  if (typeof node.value === 'bigint') return fromBigInt(node.value);
  const digits = node.raw?.replaceAll('_', '') ?? '';
  // The parser has rounded a large integer, so it is read again from its digits.
  return /^(?:\d+|0[box][\da-f]+)$/i.test(digits) ? fromBigInt(BigInt(digits)) : node.value;
}

export function emitScalar(value: Scalar): Code {
  if (typeof value === 'string') return quote(value);
  return typeof value === 'bigint' ? `(${value}n)` : `(${value})`;
}

/** In an object literal, a plain `__proto__` would set the prototype; a computed one is a field. */
export function emitKey(name: string): Code {
  return name === '__proto__' ? `[${quote(name)}]` : quote(name);
}

export function emitLiteral(node: Literal, program: Program): Code {
  const value = scalarOf(node);
  if (value === undefined) {
    return program.fault('a pattern can only be an argument, as in matches(text, /…/) or text.replace(/…/, …)', node);
  }
  if (/^0\d/.test(node.raw ?? '')) {
    return program.fault(`a number cannot start with 0; if it is text, quote it: '${node.raw}'`, node);
  }
  const overflows = typeof value !== 'string' && !Number.isFinite(Number(value));
  return overflows ? program.fault('this number is beyond 1e308', node) : emitScalar(value);
}

export function emitTemplateString(node: TemplateLiteral, program: Program): Code {
  const pieces = node.quasis.flatMap(({ value }, index) => {
    const expression = node.expressions[index];
    return [quote(value.cooked ?? ''), ...(expression ? [program.call(toText, program.emit(expression))] : [])];
  });
  return `(${pieces.join(' + ')})`;
}

export function emitList(items: readonly (AnyNode | null)[], whole: AnyNode, program: Program): Code {
  const emitItem = (item: AnyNode | null) =>
    item ? program.emit(item) : program.fault('this list has a gap; write null, or remove a comma', whole);
  if (!items.some((item) => item?.type === 'SpreadElement')) return `[${items.map(emitItem).join(', ')}]`;
  const lists = items.map((item) =>
    item?.type === 'SpreadElement'
      ? program.call(spreadItems, program.emit(item.argument), program.site(item, item.argument))
      : `[${emitItem(item)}]`,
  );
  return program.call(concatenate, `[${lists.join(', ')}]`);
}

export function emitObject(node: ObjectExpression, program: Program): Code {
  const fields = node.properties.map((property) => {
    if (property.type === 'SpreadElement') {
      const { argument } = property;
      return `...${program.call(spreadFields, program.emit(argument), program.site(property, argument))}`;
    }
    if (property.kind !== 'init' || property.method) return program.fault('an object holds only data', property);
    const name = staticKey(property);
    const key =
      name === undefined
        ? `[${program.call(fieldName, program.emit(property.key), program.site(property, property.key))}]`
        : emitKey(name);
    return `${key}: ${program.emit(property.value)}`;
  });
  return `({ ${fields.join(', ')} })`;
}

export function staticKey({ key, computed }: Pick<Property, 'key' | 'computed'>): string | undefined {
  if (computed) return undefined;
  return key.type === 'Identifier' ? key.name : String(scalarOf(key));
}
