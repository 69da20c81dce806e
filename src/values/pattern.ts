import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type * as Engine from 're2js';
import { invalid, messageOf } from './data-error.ts';

export interface Match {
  start: number;
  end: number;
  /** The whole match, then each group; null for a group that took no part. */
  groups: (string | null)[];
}

/** A regular expression that matches in linear time. It keeps no state between calls. */
export interface Pattern {
  readonly source: string;
  readonly flags: string;
  /** The number of each named group. */
  readonly groupNames: ReadonlyMap<string, number>;
  test(text: string): boolean;
  matches(text: string): Iterable<Match>;
  /** As a literal. Ajv tells patterns apart by this. */
  toString(): string;
}

const LONGEST_SOURCE = 100_000;

const patterns = new LRUCache<string, Pattern>({ max: 1000 });
let engine: typeof Engine | undefined;

/**
 * Compiles JavaScript's pattern syntax, always matching whole code points as the `u` flag does.
 * The `DataError` for a bad pattern does not quote it, since it may have come from a request.
 */
export function compilePattern(source: string, flags = ''): Pattern {
  if (!/^[gimsu]*$/.test(flags)) throw invalid('a pattern takes only the flags g, i, m, s and u');
  const key = `${flags}/${source}`;
  const pattern = patterns.get(key) ?? build(source, flags);
  patterns.set(key, pattern);
  return pattern;
}

function build(source: string, flags: string): Pattern {
  const program = translate(source, flags);
  return {
    source,
    flags,
    groupNames: new Map(Object.entries(program.namedGroups())),
    test: (text) => program.test(text),
    *matches(text) {
      const matcher = program.matcher(text);
      while (matcher.find()) {
        const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group));
        yield { start: matcher.start(), end: matcher.end(), groups };
      }
    },
    toString: () => `/${source}/${flags}`,
  };
}

function translate(source: string, flags: string): Engine.RE2JS {
  if (source.length > LONGEST_SOURCE) throw invalid(`a pattern has at most ${LONGEST_SOURCE} characters`);
  const native = parse(source, flags);
  checkLinear(source);
  const loaded: typeof Engine = engine ?? createRequire(import.meta.url)('re2js');
  engine = loaded;
  try {
    return loaded.RE2JS.compile(loaded.RE2JS.translateRegExp(native));
  } catch (error) {
    const reason = error instanceof loaded.RE2JSSyntaxException ? error.getDescription() : 'it is too complex';
    throw invalid(`the pattern is not supported: ${reason}`);
  }
}

/** The native parser only checks the syntax; it never runs the pattern. */
function parse(source: string, flags: string): RegExp {
  const plain = flags.replace('u', '');
  try {
    return new RegExp(source, `${plain}u`);
  } catch {
    // With `u`, harmless escapes such as `\-` are refused; without it, ranges of emoji are.
  }
  try {
    return new RegExp(source, plain);
  } catch (error) {
    throw invalid(`not a valid pattern: ${messageOf(error).split(': ').at(-1)?.toLowerCase()}`);
  }
}

function checkLinear(source: string): void {
  for (const [token] of source.matchAll(/\\k<|\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!]/gs)) {
    if (token.startsWith('(')) throw unsupported('look ahead or behind');
    if (/^\\(?:[1-9]|k<)/.test(token)) throw unsupported('refer back to a group');
  }
}

function unsupported(feature: string) {
  return invalid(`a pattern cannot ${feature}, since patterns must match in linear time`);
}
