import { CST, Lexer } from 'yaml';
import type { Trap } from './yaml-traps.ts';

export interface YamlLimits {
  nesting: number;
  yamlAliases: number;
  yamlNodes: number;
}

export const tooDeep = ({ nesting }: YamlLimits) => `nested more than ${nesting} levels deep (limits.nesting)`;

export const tooManyNodes = ({ yamlNodes }: YamlLimits) =>
  `more than ${yamlNodes} values once aliases are expanded (limits.yamlNodes)`;

/** Parsing a shorter text takes no time worth saving. */
const LONG_TEXT = 65_536;

/**
 * Refuses a long text that is sure to pass a limit, before any tree is built: that takes seconds for each megabyte of
 * brackets. It counts too little rather than too much, and leaves the rest to the reader.
 */
export function floodIn(text: string, limits: YamlLimits): Trap | undefined {
  if (text.length < LONG_TEXT) return undefined;
  let offset = 0;
  let brackets = 0;
  let openedOnLine = 0;
  let commas = 0;
  let entries = 0;
  let isScalar = false;
  for (const token of new Lexer().lex(text)) {
    const type: string | null = isScalar ? null : CST.tokenType(token);
    isScalar = type === 'scalar';
    if (type === 'flow-seq-start' || type === 'flow-map-start') brackets++;
    else if (type === 'flow-seq-end' || type === 'flow-map-end') brackets--;
    else if (type === 'flow-error-end') brackets = 0;
    else if (type === 'comma') commas++;
    else if (type === 'newline' || (type === null && token.includes('\n'))) openedOnLine = 0;
    else if (type === 'seq-item-ind' || type === 'explicit-key-ind' || type === 'map-value-ind') {
      if (type !== 'explicit-key-ind') entries++;
      if (brackets === 0) openedOnLine++;
    }
    if (Math.max(brackets, openedOnLine) > limits.nesting) return { offset, message: tooDeep(limits) };
    if (Math.max(commas, entries) > limits.yamlNodes) return { offset, message: tooManyNodes(limits) };
    if (!isScalar && type !== 'doc-mode' && type !== 'flow-error-end') offset += token.length;
  }
  return undefined;
}
