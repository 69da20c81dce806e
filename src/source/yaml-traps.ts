import type { Scalar } from 'yaml';

/** Text that YAML would read differently from how it looks. `offset` is where it starts in the file. */
export interface Trap {
  offset: number;
  message: string;
}

const plainTags = new Set(
  ['str', 'int', 'float', 'bool', 'null', 'map', 'seq'].map((tag) => `tag:yaml.org,2002:${tag}`),
);

const quoted = (text: string) => JSON.stringify(text.trim());
const isUnclosed = (text: string) => text.lastIndexOf('${{') > text.lastIndexOf('}}');
const withoutComment = (text: string) => text.replace(/\s+#\s[^'"}]*$/, '');

function restOfLine(text: string, offset: number): string {
  const end = text.indexOf('\n', offset);
  return text.slice(offset, end < 0 ? undefined : end).trimEnd();
}

/** How far before its value a tag is looked for. */
const TAG_REACH = 1000;

/** `inFlow` says that the value stands inside { } or [ ], where it ends before the line does. */
export function tagTrap(text: string, tag: string | undefined, valueOffset: number, inFlow: boolean): Trap | undefined {
  if (tag === undefined || plainTags.has(tag)) return undefined;
  const from = Math.max(0, valueOffset - TAG_REACH);
  const offset = from + Math.max(0, text.slice(from, valueOffset).search(/!+[^\s!]*\s*(?:&\S+\s*)?$/));
  const line = withoutComment(restOfLine(text, offset));
  const written = inFlow ? line.replace(/[,}\]].*/, '') : line;
  return { offset, message: `YAML reads "!" as a tag and drops it; quote the value: ${quoted(written)}` };
}

/** Checks an unquoted scalar. */
export function scalarTrap(text: string, scalar: Scalar): Trap | undefined {
  const [offset = 0, end = 0] = scalar.range ?? [];
  const { value, source = '' } = scalar;
  if (typeof value === 'number' || typeof value === 'bigint') {
    if (typeof value === 'number' && !Number.isFinite(value)) {
      return { offset, message: `${source} is not a number that JSON can hold; if it is text, quote it: "${source}"` };
    }
    if (/^(?:-?0\d|\+\d)/.test(source)) {
      return {
        offset,
        message: `YAML reads ${source} as the number ${value}; to keep it as text, quote it: "${source}"`,
      };
    }
  }
  const whole = () => quoted(withoutComment(restOfLine(text, offset)));
  const unclosed = isUnclosed(source);
  if (unclosed && text[end + (text[end] === ' ' ? 1 : 0)] === ':') {
    return { offset, message: `YAML reads ": " as the end of a key; quote the value: ${whole()}` };
  }
  if (scalar.comment === undefined) return undefined;
  // A comment that a person meant has a space after its "#", and does not open with an expression.
  const after = restOfLine(text, end);
  const isText = typeof value === 'string' || source === '';
  const cut =
    (isText && /^ ?#(?:[^\s#]| *\$\{\{)/.test(after)) ||
    /^\s*#\$\{\{/.test(after) ||
    (unclosed && after.includes('}}'));
  if (!cut) return undefined;
  return { offset, message: `YAML drops everything from " #" as a comment; quote the value: ${whole()}` };
}

/** Explains a syntax error at `errorOffset` that quotes would mend. */
export function syntaxTrap(text: string, errorOffset: number): Trap | undefined {
  const lineStart = text.lastIndexOf('\n', errorOffset - 1) + 1;
  const line = withoutComment(restOfLine(text, lineStart));
  const [head = ''] = /^\s*(?:- +)*(?:(?:"[^"]*"|[^\s"'{[$!](?:(?!: ).)*): +)?/.exec(line) ?? [];
  const value = line.slice(head.length);
  const offset = lineStart + head.length;
  if (/^[{[]/.test(value) && /[}\]]$/.test(value)) {
    const mended = quoteExpressions(value);
    if (mended === value) return undefined;
    return { offset, message: `inside { } or [ ], an expression needs quotes: ${mended}` };
  }
  const isValue = head.trim() !== '' && errorOffset >= offset;
  // The error is at the expression's own brace only inside { } or [ ], which here began on an earlier line.
  if (text.startsWith('${{', errorOffset - 1)) {
    const items = line.trimStart();
    const mended = quoteExpressions(`[${items}]`).slice(1, -1);
    const message = `inside { } or [ ], an expression needs quotes: ${mended}`;
    if (mended !== items) return { offset: errorOffset - 1, message };
  }
  if (!isValue || !/^[!`@%*]|^(['"]).*\1 *[^\s'"]|^\[.*\]\.|\S *: |&&/.test(value)) return undefined;
  return { offset, message: `YAML cannot read this value as it stands; quote it: ${quoted(value)}` };
}

function quoteExpressions(flow: string): string {
  const pieces =
    /"(?:[^"\\]|\\.)*"|'[^']*'|(?<=[[,] ?|: )(?:[^\s,:{}[\]"'$][^,:{}[\]"'$]*)?\$\{\{.*?\}\}(?:\$\{\{.*?\}\}|[^,{}[\]])*?(?= *[,}\]])/g;
  return flow.replace(pieces, (piece) => (/^["']/.test(piece) ? piece : quoted(piece)));
}
