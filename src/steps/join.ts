import * as z from 'zod';
import { defineStep } from '../pipeline/step.ts';
import { joinIndexes, keyOption, linkKey } from './join-index.ts';
import { joinedOwnership, joinerOptions, makeJoiner } from './joiner.ts';
import { linkOtherSide, otherFileOptions, otherSideOptions } from './other-side.ts';

const spec = z.strictObject({
  ...otherSideOptions,
  on: keyOption.describe('Our field: their field, for each part of the key; or names that both sides use.'),
  ...joinerOptions,
  ...otherFileOptions,
});

export const join = defineStep({
  name: 'join',
  summary: 'Adds fields from the records of a file, or of another step, that have the same key.',
  options: spec,
  ports: { unmatched: 'the records without a match' },
  example: {
    files: { 'resources/makers.csv': 'name,country\nacme,NZ\n' },
    input: [{ code: 'A1', maker: 'acme' }],
    steps: `
- join:
    file: resources/makers.csv
    on: { maker: name }
    fields: [country]`,
    output: [{ code: 'A1', maker: 'acme', country: 'NZ' }],
  },
  link(options, linker) {
    const { fields = [] } = options;
    const on = linkKey(options.on, linker.at.at('on'));
    if (!on) return undefined;
    const columns = [...on.map(([, theirs]) => theirs), ...fields];
    const other = linkOtherSide(options, linker, joinIndexes(on, fields), columns);
    if (!other) return undefined;
    const joiner = makeJoiner(options, on.map(([ours]) => ours).join(', '));
    return {
      side: other.side,
      gives: joinedOwnership,
      start(run, out) {
        const send = joiner(out);
        return other.start(run, (row, index) => send(row, index.matches(row)));
      },
    };
  },
});
