import { expect, test } from 'vitest';
import { problemsOf } from '../harness.ts';
import { workspaceOf } from '../pipeline/running.ts';

const files = {
  'resources/items.csv': 'a\n',
  'workspaces/a/other.yaml': 'parameters: { n: { type: integer } }\nsteps: [{ limit: 1 }]',
};
const problemsIn = (yaml) =>
  problemsOf({ ...files, 'workspaces/a/b.yaml': yaml }).map((line) => line.replace('workspaces/a/b.yaml:', ''));

// biome-ignore format: a table
test.each([
  [['fitler: row.a'], '2:5: error: unknown step "fitler"; did you mean "filter"?'],
  [['filter'], '2:5: error: expected a step, such as "filter: row.size > 1"'],
  [['filter: row.a\n    sort: a'], '3:5: error: a step does one thing; start "sort" on a new line with "- "'],
  [['set:\n    total: 1'], '3:5: error: unknown key "total"; if it belongs to "set", indent it further'],
  [['limit: { cuont: 1 }'], '2:14: error: unknown key "cuont"; did you mean "count"?'],
  [['limit:'], 'error: limit needs a count, as in "limit: 10"'],
  [['limit: -1'], '2:12: error: limit: must be at least 0'],
  [['filter: row.a > parms.b'], '2:21: error: unknown name "parms"; did you mean "params"?'],
  [['{ id: a, limit: 1 }', '{ id: a, limit: 1 }'], '3:11: error: another step has the id "a"'],
  [['{ id: input, limit: 1 }'], '2:11: error: "input" names the records that a run starts with'],
  [['{ id: a, filter: true }', '{ from: a.faild, limit: 1 }'], '3:15: error: "a" has no port "faild"; did you mean "failed"?'],
  [['filter: true', '{ from: filter.failed, limit: 1 }'], '3:13: error: no step has the id "filter"; give that step one'],
  [['{ from: [input, input], limit: 1 }'], '2:21: error: this is listed twice'],
  [['{ from: b, limit: 1 }', '{ id: b, limit: 1 }'], '2:13: error: these steps read from each other in a circle'],
  [['{ id: r, route: { a: true } }', 'limit: 1'], '3:5: error: nothing leaves by the main port of "r"'],
  [['route: { other: true }'], '2:14: error: every route has a port "other"'],
  [['{ limit: 1, catch: [conflict] }'], '2:17: warning: catch has no effect'],
  [['{ limit: 1, catch: [conflcit] }'], '2:25: error: catch: unknown value "conflcit"; did you mean "conflict"?'],
  [['read: resources/itmes.csv'], '2:11: error: unknown file "resources/itmes.csv"; did you mean "resources/items.csv"?'],
  [['read: dta/a.csv'], '2:11: error: unknown folder "dta"; did you mean "data"?'],
  [['read: data/../a.csv'], '2:11: error: a path cannot hold ".."'],
  [['read: data/a.unheard'], "2:11: error: the file's extension names no format"],
  [['write: resources/a.csv'], '2:12: error: resources is read-only'],
  [['join: { on: a }'], '2:11: error: join takes either "file" or "with"'],
  [['rename: { a: c, b: c }'], '2:24: error: "a" is renamed to "c" too'],
  [['aggregate: { fields: { a: { sum: a, min: a } } }'], '2:31: error: a: expected exactly one of'],
  [['call: a/othre'], '2:11: error: unknown workspace "a/othre"; did you mean "a/other"?'],
  [['call: a/other'], '2:11: error: a/other needs the parameter "n"'],
  [['call: { workspace: a/other, with: { n: x } }'], '2:44: error: n must be a whole number'],
  [['validate: { schema: { tpye: object } }'], '2:27: error: unknown key "tpye"; did you mean "type"?'],
  [['respond: { headers: { Content-Length: 1 } }'], '2:27: error: the server sets Content-Length itself'],
])('%j is reported where it stands', (steps, problem) => {
  expect(problemsIn(workspaceOf(steps))).toEqual([expect.stringContaining(problem)]);
});

test('every problem of a file is reported in one run', () => {
  const problems = problemsIn(`
    descripton: x
    parameters:
      a: { type: integer, default: x }
      b: { minimum: 1 }
    steps:
      - set: { zip: 01234 }
      - filter: params.c
      - from: nowhere
        srot: a`);
  const places = problems.map((problem) => problem.split(': ')[0]);
  expect(places).toEqual(['1:1', '3:32', '4:8', '6:17', '7:20', '8:11', '9:5']);
});

test('a mistake that an alias repeats is reported once, at its anchor', () => {
  const steps = ['limit: &first { cuont: 1 }', 'limit: *first', 'limit: { <<: *first, offset: 1 }'];
  expect(problemsIn(workspaceOf(steps))).toEqual([expect.stringContaining('2:21: error: unknown key "cuont"')]);
});
