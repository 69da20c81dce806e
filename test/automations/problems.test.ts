import { expect, test } from 'vitest';
import { problemsOf } from '../harness.ts';

const check = (actions, trigger = '{ directory: { path: data/in } }') =>
  problemsOf({
    'flow.config.yaml': 'vars: { key: "${{ secrets.KEY }}" }',
    'workspaces/t/split.yaml': 'steps: [{ emit: Line }]',
    'workspaces/t/take.yaml': '{ parameters: { size: { type: number } }, steps: [{ log: x }] }',
    'automations/a.yaml': `{ triggers: { t: ${trigger} }, actions: { s: { from: t, run: t/split }, ${actions} } }`,
  });

test.each([
  ['x: { from: tt, run: t/split }', 'unknown trigger or action "tt"; did you mean "t"?'],
  ['x: { from: s.Lin, run: t/split }', 'unknown port of s "Lin"; did you mean "Line"?'],
  ['x: { from: y, run: t/split }, y: { from: x, run: t/split }', 'cycle: x → y → x'],
  ['x: { from: t, when: s.a == 1, run: t/split }', 'unknown name "s"'],
  ['x: { from: t, when: t.nmae == 1, run: t/split }', 'unknown t field "nmae"; did you mean "name"?'],
  ['x: { from: s, when: s.error == 1, run: t/split }', 'unknown s field "error"'],
  ['m: { from: s, merge: t }, x: { from: m, steps: [{ filter: s.a == 1 }] }', 'unknown name "s"'],
  ['x: { from: t, merge: s }', 'unknown upstream trigger or action "s"'],
  ['x: { from: t, run: t/take }', 't/take requires the parameter "size"'],
  ['x: { from: t, run: "t/${{ t.name }}", template: t/split, with: { a: 1 } }', 't/split has no parameter "a"'],
  ['x: { from: t, run: "t/${{ t.name }}" }', 'needs a "template"'],
  ['x: { from: t, run: t/take, with: { size: "${{ vars.key }}" } }', 'unknown vars field "key"'],
  ['x: { from: t, run: t/split, queue: slow }', 'unknown queue "slow"'],
  ['x: { from: t }', 'needs "run", "steps" or "merge"'],
  ['x: { run: t/split }', '"from" is missing'],
  ['job: { from: t, run: t/split }', 'another meaning in expressions'],
])('check refuses the action %s', (actions, message) => {
  expect(check(actions)).toEqual([expect.stringContaining(message)]);
});

test.each([
  ['{ schedule: { cron: "" } }', 'expected five fields'],
  ['{ schedule: { cron: "0 0 30 2 *" } }', 'cron: '],
  ['{ schedule: { cron: "0 0 * * *", timezone: Europe/Berlni } }', 'expected a time zone'],
  ['{ shedule: {} }', 'did you mean "schedule"?'],
  ['{ directory: { path: data/../x } }', 'cannot hold ".."'],
  ['{ webhook: { connection: none } }', 'unknown connection "none"'],
  ['{ job: { workspace: t/tkae } }', 'did you mean "t/take"?'],
])('check refuses the trigger %s', (trigger, message) => {
  expect(check('', trigger)).toEqual([expect.stringContaining(message)]);
});
