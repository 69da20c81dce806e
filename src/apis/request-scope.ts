import type { Compiled, Names, Scope } from '../expression/scope.ts';
import type { Services } from '../pipeline/services.ts';
import { type Row, setField, type Value } from '../values/value.ts';
import type { Call } from './call.ts';
import type { Input, InputValues, Location } from './inputs.ts';

/** A request that has passed its endpoint's checks. */
export interface Checked extends InputValues {
  call: Call;
  body: Value;
}

export interface RequestScope extends Scope {
  request: Row;
  vars: Row;
  server: Row;
}

/** What an endpoint's `with` and `respond` may use. `names` has `vars`. */
export function requestNames(inputs: readonly Input[], names: Names): Names {
  const declared = (location: Location) =>
    Object.fromEntries(inputs.filter((input) => input.in === location).map(({ name }) => [name, 'any' as const]));
  const user = { name: 'any', roles: 'any' } as const;
  const request = {
    method: 'any',
    path: declared('path'),
    query: declared('query'),
    headers: 'any',
    body: 'any',
    user,
  } as const;
  return { request, ...names, server: { url: 'any' } };
}

/** The parts of the request that some expressions read. */
export class RequestUse {
  readonly #paths: readonly (readonly string[])[];
  /** A header that an expression names need not be declared, and may be in any letter case. */
  readonly headers: readonly string[];

  constructor(references: Compiled['references']) {
    this.#paths = references.filter(([name]) => name === 'request');
    this.headers = [...new Set(this.#paths.flatMap(([, part, name]) => (part === 'headers' && name) || []))];
  }

  /** Whether they may read this part of `request`, or this field of it. */
  reads(part: string, field?: string): boolean {
    return this.#paths.some(
      ([, first = part, second = field]) => first === part && (field === undefined || second === field),
    );
  }

  /** Its `request` has only the parts that are read, so it is all that an answer can depend on. */
  scoper(): (checked: Checked, services: Services) => RequestScope {
    const parts: Record<string, (checked: Checked) => Value> = {
      method: ({ call }) => call.method,
      path: ({ path }) => path,
      query: ({ query }) => query,
      headers: (checked) => this.#headersOf(checked),
      body: ({ body }) => body,
      user: ({ call }) => call.user,
    };
    const used = Object.entries(parts).filter(([part]) => this.reads(part));
    return (checked, { clock, vars, server }) => {
      const request: Row = {};
      for (const [part, read] of used) request[part] = read(checked);
      return { $clock: clock, request, vars, server };
    };
  }

  #headersOf({ call, headers: declared }: Checked): Row {
    const headers = { ...declared };
    for (const name of this.headers) {
      const key = name.toLowerCase();
      setField(headers, name, (Object.hasOwn(declared, key) ? declared[key] : call.header(key)) ?? null);
    }
    return headers;
  }
}
