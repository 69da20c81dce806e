import * as z from 'zod';
import { fieldName, fieldPairs } from '../pipeline/specs.ts';
import { defineStep, ownRecord } from '../pipeline/step.ts';
import { fieldReader, fieldRemover } from '../values/fields.ts';
import { type Row, setField } from '../values/value.ts';

export const rename = defineStep({
  name: 'rename',
  summary: 'Renames fields, each in its place, replacing any field of the new name. A nested field moves to the top.',
  options: z.record(fieldName, fieldName).describe('The new name for each old one.'),
  example: {
    input: [{ Qty: 3, code: 'A1' }],
    steps: '- rename: { Qty: quantity }',
    output: [{ quantity: 3, code: 'A1' }],
  },
  link(_, { at }) {
    const names = new Map(fieldPairs(at));
    const sources = new Map<string, string>();
    for (const [old, name] of names) {
      if (sources.has(name)) at.at(old).error(`"${sources.get(name)}" is renamed to "${name}" too`);
      sources.set(name, old);
    }
    const nested = [...names]
      .filter(([old]) => old.includes('.'))
      .map(([old, name]) => ({ old, name, read: fieldReader(old), without: fieldRemover([old]) }));

    function renamed(given: Row): Row {
      let row = given;
      for (const { old, read, without } of nested) {
        const value = Object.hasOwn(row, old) ? undefined : read(row);
        if (value !== undefined) row = { ...without(row), [old]: value };
      }
      const result: Row = {};
      for (const old in row) {
        const source = sources.get(old);
        const isReplaced = !names.has(old) && source !== undefined && Object.hasOwn(row, source);
        if (!isReplaced) setField(result, names.get(old) ?? old, row[old] ?? null);
      }
      return result;
    }
    return { gives: ownRecord, start: (_, out) => ({ each: (row) => out.send(renamed(row)) }) };
  },
});
