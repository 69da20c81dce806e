import type { AnyNode } from 'acorn';
import { emitCall } from './calls.ts';
import { forbidden } from './habits.ts';
import { emitList, emitLiteral, emitObject, emitTemplateString } from './literals.ts';
import { emitBinary, emitLogical, emitTruth, emitUnary } from './operators.ts';
import { emitPath } from './paths.ts';
import type { Code, Program } from './program.ts';

/** The allow-list: a node that is not named here never becomes code. */
export function emitNode(node: AnyNode, program: Program): Code {
  switch (node.type) {
    case 'Literal':
      return emitLiteral(node, program);
    case 'TemplateLiteral':
      return program.weighed(emitTemplateString(node, program));
    case 'ArrayExpression':
      return program.weighed(emitList(node.elements, node, program));
    case 'ObjectExpression':
      return emitObject(node, program);
    case 'Identifier':
    case 'MemberExpression':
      return emitPath(node, program);
    // Every read passes null on, so `?.` means the same as `.`.
    case 'ChainExpression':
    case 'ParenthesizedExpression':
      return program.emit(node.expression);
    case 'CallExpression':
      return program.weighed(emitCall(node, program));
    case 'UnaryExpression':
      return emitUnary(node, program);
    case 'BinaryExpression':
      return emitBinary(node, program);
    case 'LogicalExpression':
      return emitLogical(node, program);
    case 'ConditionalExpression':
      return `(${emitTruth(node.test, program)} ? ${program.emit(node.consequent)} : ${program.emit(node.alternate)})`;
    case 'AssignmentExpression': {
      const start = program.text.indexOf(node.operator, node.left.end);
      return program.fault(forbidden(node.operator === '=' ? '=' : node.type), { start });
    }
    default:
      return program.fault(forbidden(node.type), node);
  }
}
