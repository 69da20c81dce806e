import { abandoned, Deadline } from '../pipeline/deadline.ts';
import { RunFailure } from '../pipeline/failure.ts';
import { bindParameters, compileArguments } from '../pipeline/parameters.ts';
import { Run } from '../pipeline/run.ts';
import type { Services } from '../pipeline/services.ts';
import { DataError } from '../values/data-error.ts';
import { copyValue, getField, type Row, setField } from '../values/value.ts';
import { type Assignment, checkArguments, checkAssignment } from './assignment.ts';
import { RequestUse } from './request-scope.ts';
import type { Responder } from './responder.ts';

export function workspaceResponder(assignment: Assignment): Responder & { needsUpdating: boolean } {
  const { at, workspace, inputs, names } = assignment;
  const given = compileArguments(at.at('with'), workspace, names);
  const use = new RequestUse([...given.values()].flatMap(({ references }) => references));
  const scopeOf = use.scoper();
  const fills = inputs.filter(
    (input) => input.in !== 'headers' && workspace.parameters.has(input.name) && !given.has(input.name),
  );
  const needsUpdating = checkAssignment(assignment, new Set(given.keys()), fills, use);
  checkArguments(assignment, given);

  const known = new WeakMap<Services, Services>();
  /** What the workspace logs belongs to this API's log too. */
  function tagged(services: Services): Services {
    let own = known.get(services);
    if (!own) {
      const api = assignment.namespace;
      own = {
        ...services,
        log: { write: (level, text, fields) => services.log.write(level, text, { api, ...fields }) },
      };
      known.set(services, own);
    }
    return own;
  }

  function label(name: string): string {
    const input = fills.find((candidate) => candidate.name === name);
    if (input) return `${input.in}.${name}`;
    const [read, ...others] = given.get(name)?.references.filter(([root]) => root === 'request') ?? [];
    if (read && others.length === 0) return read.slice(1).join('.');
    return given.has(name) ? name : `body.${name}`;
  }

  return {
    use,
    needsUpdating,
    constant: false,
    values(checked, body, services) {
      const values: Row = { ...body.files };
      for (const input of fills) setField(values, input.name, getField(checked[input.in], input.name));
      if (given.size > 0) {
        const scope = scopeOf(checked, services);
        // The run may change the body's records in place.
        for (const [name, { evaluate }] of given) setField(values, name, copyValue(evaluate(scope, null)));
      }
      return bindParameters(workspace, values, label);
    },
    answer(params, { body: { input, uploads }, timeout, hold, onGone }, { services: shared, runs }) {
      const runnable = shared.workspace(workspace.name);
      if (!runnable) throw new Error('a linked workspace is missing from its revision');
      if (runs.active >= shared.limits.runs) {
        uploads?.discard();
        const message = `${runs.active} requests are being answered already (limits.runs)`;
        return { ok: false, failure: new RunFailure(new DataError('unavailable', message, { status: 503 })) };
      }
      const own = tagged(shared);
      const services = uploads ? { ...own, files: uploads.over(own.files) } : own;
      const deadline = new Deadline(timeout);
      const run = new Run({ workspace: runnable, params, input, services, deadline, hold, source: 'api' });
      const outcome = run.start();
      if (!(outcome instanceof Promise)) uploads?.discard();
      else {
        runs.active++;
        run.onEnd(() => {
          runs.active--;
          uploads?.discard();
        });
        onGone(() => deadline.stop(abandoned()));
      }
      return outcome;
    },
  };
}
