import { invalid } from '../../values/data-error.ts';
import { toJson } from '../../values/json.ts';
import type { Row, Value } from '../../values/value.ts';
import type { Bound, Dialect } from './database.ts';

/** A `:name` in a query, and what the text around it says about its use. */
export interface Place {
  name: string;
  offset: number;
  use: 'value' | 'in' | 'notIn' | 'array' | 'nullTest';
  /** The query's text since the place before. */
  before: string;
}

export interface Statement {
  places: Place[];
  rest: string;
  /** The query in lower case, with its strings, quoted names and comments blanked out. */
  code: string;
}

const comments = String.raw`--[^\n]*|/\*[^]*?\*/`;
const opaque: Record<Dialect, RegExp> = {
  postgres: new RegExp(
    String.raw`${comments}|(?<![\w$])[eE]'(?:\\[^]|''|[^'\\])*'|'[^']*'|"[^"]*"|(?<![\w$])(\$(?:[A-Za-z_]\w*)?\$)[^]*?\1`,
    'g',
  ),
  mysql: /--\s[^\n]*|#[^\n]*|\/\*.*?\*\/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`/gs,
  sqlite: new RegExp(String.raw`${comments}|'[^']*'|"[^"]*"|\[[^\]]*\]|\x60[^\x60]*\x60`, 'g'),
};

// A colon after a name or another colon is a cast or a slice of an array.
const placeholder = /\b(not\s+)?in\s*(?:\(\s*:([a-z_]\w*)\s*\)|:([a-z_]\w*))|(?<![\w:\])]):([a-z_]\w*)/gi;

export function parseStatement(query: string, dialect: Dialect): Statement {
  const code = query.replace(opaque[dialect], (text) => (/^[-/#]/.test(text) ? ' ' : "'").repeat(text.length));
  const places: Place[] = [];
  let position = 0;
  for (const match of code.matchAll(placeholder)) {
    const [whole, not, enclosed, bare, lone] = match;
    const end = match.index + whole.length;
    const use = lone ? useOf(code.slice(0, match.index), code.slice(end)) : not ? 'notIn' : 'in';
    const offset = match.index + whole.indexOf(':');
    places.push({ name: enclosed ?? bare ?? lone ?? '', offset, use, before: query.slice(position, match.index) });
    position = end;
  }
  return { places, rest: query.slice(position), code: code.toLowerCase().trim() };
}

function useOf(before: string, after: string): Place['use'] {
  if (/^\s+is\s+(?:not\s+)?null\b/i.test(after)) return 'nullTest';
  return /\b(?:any|all|unnest)\s*\(\s*$/i.test(before) || /^::\w+\[\]/.test(after) ? 'array' : 'value';
}

/** Only marks for values are added to the text. The values travel beside it. */
export function bindStatement({ places, rest }: Statement, given: Row, dialect: Dialect): Bound {
  const values: Value[] = [];
  const mark = dialect === 'postgres' ? numbered(values) : questioned(values, dialect);
  let text = '';
  for (const place of places) {
    if (!Object.hasOwn(given, place.name)) throw invalid(`the query uses :${place.name}, which "values" lacks`);
    text += place.before + mark(place, given[place.name] ?? null);
  }
  return { text: text + rest, values };
}

type Marker = (place: Place, value: Value) => string;

const asList = (value: Value) => (Array.isArray(value) ? value : [value]);
const asScalar = (value: Value) => (typeof value === 'object' && value !== null ? toJson(value) : value);

/** A name keeps its number, so that PostgreSQL sees the same expression in `select` and in `group by`. */
function numbered(values: Value[]): Marker {
  const numbers = new Map<string, number>();
  return ({ name, use }, value) => {
    const isList = use === 'in' || use === 'notIn';
    const key = `${use} ${name}`;
    const number = numbers.get(key) ?? values.push(isList ? asList(value) : use === 'array' ? value : asScalar(value));
    numbers.set(key, number);
    if (isList) return use === 'in' ? ` = any($${number})` : ` <> all($${number})`;
    // Nothing else tells the server the type of a value that is only tested for null.
    return use === 'nullTest' ? `$${number}::text` : `$${number}`;
  };
}

function questioned(values: Value[], dialect: Dialect): Marker {
  const nothing = dialect === 'mysql' ? 'select null from dual where false' : '';
  const mark = (value: Value) => {
    values.push(asScalar(value));
    return '?';
  };
  return ({ use }, value) => {
    if (use !== 'in' && use !== 'notIn') return mark(value);
    return `${use === 'in' ? 'in' : 'not in'} (${asList(value).map(mark).join(', ') || nothing})`;
  };
}
