import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { compileTemplate } from '../expression/template.ts';
import { identifier } from '../pipeline/specs.ts';
import { defineStep } from '../pipeline/step.ts';
import { unknown } from '../source/suggest.ts';
import { type Row, setField } from '../values/value.ts';
import { grouping, groupOptions } from './aggregates.ts';

const fold = groupOptions.fields.unwrap().valueType;

export const remember = defineStep({
  name: 'remember',
  summary:
    "Saves values into the workspace's `state` if the run succeeds, and passes the records on. " +
    'With no records, or a null result, the old value stays. The run is a job, and two never overlap.',
  options: z
    .record(identifier, z.union([fold, z.string(), z.number(), z.boolean()]))
    .describe('For each name under `state`: a function of `aggregate`, or an expression over the last record.'),
  example: {
    needs: 'a workspace with `state: { since: "1970-01-01" }`',
    input: [{ changed: '2027-01-30' }, { changed: '2027-01-31' }],
    steps: '- remember: { since: { max: changed } }',
    output: [{ changed: '2027-01-30' }, { changed: '2027-01-31' }],
  },
  link(options, { at, top, rowNames }) {
    const declared = top.at('state').keys();
    for (const [name, entry] of at.entries()) {
      if (declared.length === 0)
        entry.error(`declare "${name}" with its first value under "state", at the top of the file`, 'key');
      else if (!declared.includes(name)) entry.error(unknown('state', name, declared), 'key');
    }
    const entries = Object.entries(options);
    const makeGroups = grouping({
      fields: Object.fromEntries(entries.flatMap(([name, how]) => (typeof how === 'object' ? [[name, how]] : []))),
    });
    const templates = entries.flatMap(([name, how]) =>
      typeof how === 'object' ? [] : { name, ...compileTemplate(at.at(name), rowNames) },
    );

    return {
      needsEngine: true,
      effects: true,
      start(run, out) {
        const groups = makeGroups();
        let last: Row | undefined;
        return {
          each(row) {
            groups.add(row);
            last = row;
            out.send(row);
          },
          end() {
            const { states, workspace } = run.request;
            const [values = {}] = groups.results();
            if (!last) return;
            for (const { name, evaluate } of templates) setField(values, name, evaluate(run.scope, last));
            const known = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));
            const commit = async () => void states?.set(workspace.name, { ...states.get(workspace.name), ...known });
            run.stage(randomUUID(), { commit, discard: async () => {} });
          },
        };
      },
    };
  },
});
