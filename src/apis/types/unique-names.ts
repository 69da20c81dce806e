import { freeName } from '../openapi/operation-id.ts';

/** Gives each name as it is wanted the first time, and with a number after that. */
export function uniqueNames(taken: Iterable<string> = []): (wanted: string) => string {
  const used = new Set(taken);
  return (wanted) => {
    const name = freeName(wanted, used);
    used.add(name);
    return name;
  };
}
