import { type Dialect, dialects } from '../../../connections/sql/database.ts';
import { parseStatement, type Statement } from '../../../connections/sql/statement.ts';
import { hasExpression } from '../../../expression/template.ts';
import type { Cursor } from '../../../source/cursor.ts';
import { nearest } from '../../../source/suggest.ts';

export interface Query {
  statements: Record<Dialect, Statement>;
  /** It may change data, so every record must reach it. */
  changes: boolean;
  /** It changes data and gives no results, so that many can be sent at once. */
  isWrite: boolean;
}

/** The kind of database is not known until a run, so only what is wrong in every dialect is a problem here. */
export function checkQuery(text: string, at: Cursor): Query {
  const [query, values] = [at.at('query'), at.at('values')];
  const statements = {
    postgres: parseStatement(text, 'postgres'),
    mysql: parseStatement(text, 'mysql'),
    sqlite: parseStatement(text, 'sqlite'),
  };
  const readings = dialects.map((dialect) => statements[dialect]);
  const always = (pattern: RegExp) => readings.every(({ code }) => pattern.test(code));
  const ever = (pattern: RegExp) => readings.some(({ code }) => pattern.test(code));
  const usedIn = (name: string) => readings.filter(({ places }) => places.some((place) => place.name === name)).length;

  if (hasExpression(text)) {
    query.error('a query is literal; write :name here, and put the expression under "values"', text.indexOf('${{'));
  } else if (always(/^(?:begin|start\s+transaction|commit|end|rollback|savepoint|release)\b/)) {
    query.error('write "transaction: <connection>" at the top of the workspace instead');
  } else if (always(/^(?!create\b)[^;]*;[\s;]*[^\s;]/)) {
    query.error('a query is one statement; give each of them a step of its own');
  }

  const unused = new Set(values.keys().filter((name) => usedIn(name) === 0));
  const missing = statements.postgres.places.filter(
    ({ name }) => usedIn(name) === readings.length && !values.keys().includes(name),
  );
  for (const { name, offset } of new Map(missing.map((place) => [place.name, place])).values()) {
    const meant = nearest(name, unused);
    if (meant !== undefined) unused.delete(meant);
    query.error(`"values" has no "${name}"${meant === undefined ? '' : `; did you mean ":${meant}"?`}`, offset);
  }
  for (const name of unused) values.at(name).error(`the query does not use :${name}, outside of quotes`, 'key');

  return {
    statements,
    changes:
      !ever(/^[\s(]*(?:select|with|values|table|show)\b/) || ever(/\b(?:insert|delete|merge)\s|(?<!\bfor\s)\bupdate\s/),
    isWrite: ever(/^(?:insert|update|delete|replace|merge)\b/) && !ever(/\breturning\b/),
  };
}
