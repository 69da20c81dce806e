const textEdges: Readonly<Record<string, string>> = { '\\A': '^', '\\z': '$', '\\Z': '$' };

const pieces = /\[(?:\\.|[^\\\]])*\]|\\[pPu]\{[^}]*\}|\\.|\{\d+(?:,\d*)?\}|[{}\]]/gsu;
const classPieces = /\\[pPu]\{[^}]*\}|\\.|./gsu;
const isSet = (piece = '') => /^\\[dDsSwWpP]/.test(piece);

function compiles(source: string): boolean {
  try {
    new RegExp(source, 'u');
    return true;
  } catch {
    return false;
  }
}

/** The pattern as JSON Schema wants it, which refuses the loose escapes and brackets that other dialects allow. */
export function strictPattern(source: string): string | undefined {
  if (compiles(source)) return source;
  const mended = source.replace(pieces, (piece) => {
    if (piece.length === 1) return `\\${piece}`;
    return piece.startsWith('[') ? strictClass(piece) : (textEdges[piece] ?? piece.replace(needlessEscape, '$1'));
  });
  return compiles(mended) ? mended : undefined;
}

const needlessEscape = /^\\([^A-Za-z0-9^$\\.*+?()[\]{}|/])$/u;

function strictClass(written: string): string {
  const members = written.slice(1, -1).match(classPieces) ?? [];
  const mended = members.map((member, index) => {
    if (member === '-') return isSet(members[index - 1]) || isSet(members[index + 1]) ? '\\-' : member;
    return member === '\\-' ? member : member.replace(needlessEscape, '$1');
  });
  return `[${mended.join('')}]`;
}
