import { branches, typesOf } from '../../apis/from-text.ts';
import type { Input } from '../../apis/inputs.ts';
import { fit, isRequired, type Parameter } from '../../pipeline/parameters.ts';
import { compare, isEqual } from '../../values/compare.ts';
import { valueTypes } from '../../values/convert.ts';
import { isNumeric } from '../../values/number.ts';
import type { SchemaSet } from '../../values/schema.ts';
import type { Value } from '../../values/value.ts';

type Type = Parameter['type'];

/** What one endpoint says of one parameter. */
export interface Offer extends Partial<Omit<Parameter, 'required' | 'prompt'>> {
  /** Every request gives a value. */
  certain: boolean;
  /** The rest comes from a declaration. Otherwise `type` is a guess, and any value may come. */
  declared: boolean;
}

export function typeOfValue(value: unknown): Type {
  if (Array.isArray(value)) return 'array';
  if (typeof value === 'bigint') return 'integer';
  return (value !== null && valueTypes.find((type) => type === typeof value)) || 'string';
}

const isNumber = (type: Type) => type === 'number' || type === 'integer';
const isTime = (type: Type) => type === 'date' || type === 'datetime';

/** The type that takes the values of all of them. */
function widest(types: readonly Type[]): Type | undefined {
  if (new Set(types).size <= 1) return types[0];
  return types.every(isNumber) ? 'number' : 'string';
}

export function describeInput({ schema, required, at }: Input, schemas: SchemaSet): Offer {
  const all = branches(schema, schemas);
  // A limit in one of several alternatives does not bind the others.
  const binding = all.some(({ anyOf, oneOf }) => anyOf ?? oneOf) ? [schema] : all;
  const keyword = (name: string) => binding.map((branch) => branch[name]).find((value) => value !== undefined);
  const numeric = (value: Value | undefined) => (value !== undefined && isNumeric(value) ? value : undefined);
  const types = typesOf(schema, schemas).flatMap((name) => valueTypes.find((type) => type === name) ?? []);
  let type = types.includes('array') ? 'array' : widest(types);
  if (type === 'string' && keyword('format') === 'date') type = 'date';
  if (type === 'string' && keyword('format') === 'date-time') type = 'datetime';
  const [description, allowed] = [keyword('description'), keyword('enum')];
  return {
    type: at.value === undefined || at.value === null ? undefined : type,
    description:
      typeof description === 'string' ? description.trim().split(/\r?\n|(?<=\w\w\.) (?=[A-Z])/)[0] : undefined,
    enum: Array.isArray(allowed) ? allowed.filter((value) => value !== null) : undefined,
    minimum: numeric(keyword('minimum')),
    maximum: numeric(keyword('maximum')),
    default: schema.default ?? undefined,
    certain: required || (schema.default ?? null) !== null,
    declared: true,
  };
}

/**
 * The parameter that takes all that the endpoints offer. What none of them speaks of stays as its author wrote it.
 * It is never made required again, since other workspaces and people run the workspace too.
 */
export function settle(existing: Parameter | undefined, offers: readonly Offer[], givenByAll: boolean): Parameter {
  const parameter: Parameter = { ...existing, type: settleType(existing, offers) };
  if (!existing) parameter.description = offers.find(({ description }) => description)?.description;

  if (offers.every(({ declared }) => declared)) {
    const widen = <T>(kept: T | undefined, limits: (T | undefined)[], wider: (a: T, b: T) => T) => {
      const stated: T[] = limits.filter((limit) => limit !== undefined);
      if (stated.length === 0) return kept;
      return stated.length === limits.length ? stated.reduce(wider) : undefined;
    };
    const each = <Key extends keyof Offer>(key: Key) => offers.map((offer) => offer[key]);
    parameter.enum = widen(parameter.enum, each('enum'), (a, b) => [...a, ...b.filter((one) => !includes(a, one))]);
    parameter.minimum = widen(parameter.minimum, each('minimum'), (a, b) => (compare(a, b) === -1 ? a : b));
    parameter.maximum = widen(parameter.maximum, each('maximum'), (a, b) => (compare(a, b) === 1 ? a : b));
    const [first, ...others] = each('default');
    if (first !== undefined && others.every((other) => isEqual(first, other ?? null))) parameter.default = first;
  }
  dropMisfits(parameter);
  const [old, now] = [existing?.enum, parameter.enum];
  // The same values in another order are no change.
  if (old?.length === now?.length && now?.every((value) => includes(old ?? [], value))) parameter.enum = old;
  if (parameter.default !== undefined && parameter.required) parameter.required = undefined;
  if (isRequired(parameter) && !(givenByAll && offers.every(({ certain }) => certain))) parameter.required = false;
  return parameter;
}

const includes = (values: readonly Value[], value: Value) => values.some((other) => isEqual(other, value));

function settleType(existing: Parameter | undefined, offers: readonly Offer[]): Type {
  if (!existing) return widest(offers.map(({ type }) => type ?? 'string')) ?? 'string';
  const stated = offers.flatMap(({ type, declared }) => (declared && type) || []);
  const wanted = widest(stated);
  if (wanted === undefined) return existing.type;
  // Others may still send what the present type takes.
  if (stated.length < offers.length && wanted !== 'file') return widest([existing.type, wanted]) ?? wanted;
  const isAuthors = wanted === 'integer' ? existing.type === 'number' : wanted === 'string' && isTime(existing.type);
  return isAuthors ? existing.type : wanted;
}

function dropMisfits(parameter: Parameter): void {
  if (!isNumber(parameter.type)) parameter.minimum = parameter.maximum = undefined;
  const allowed = parameter.enum?.filter((value) => 'value' in fit({ ...parameter, enum: undefined }, value));
  parameter.enum = allowed?.length ? allowed : undefined;
  const fallback = parameter.default ?? null;
  if (fallback !== null && 'message' in fit(parameter, fallback)) parameter.default = undefined;
}
