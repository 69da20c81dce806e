import type { Bound } from '../database.ts';

/** An insert of nothing but values, so that no row of it can depend on the one before. */
const plainInsert = /^(\s*(?:insert|replace)\b[^?'"#]*?\bvalues\s*)(\([?,\s]*\))([^?]*)$/i;

const MOST_VALUES = 10_000;

/** MySQL takes one statement at a time, so inserts of one row each are joined into inserts of many. */
export function joinInserts(statements: readonly Bound[]): readonly Bound[] {
  const [first] = statements;
  const [, head, tuple, tail] = plainInsert.exec(first?.text ?? '') ?? [];
  if (!first || !tuple || /^\s*,/.test(tail ?? '') || statements.some(({ text }) => text !== first.text))
    return statements;
  const size = Math.ceil(MOST_VALUES / Math.max(1, first.values.length));
  return Array.from({ length: Math.ceil(statements.length / size) }, (_, index) => {
    const part = statements.slice(index * size, (index + 1) * size);
    return { text: `${head}${part.map(() => tuple).join(',')}${tail}`, values: part.flatMap(({ values }) => values) };
  });
}
