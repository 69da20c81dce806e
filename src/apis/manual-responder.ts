import type { Names } from '../expression/scope.ts';
import { compileTemplate } from '../expression/template.ts';
import { RunFailure } from '../pipeline/failure.ts';
import { compileHead } from '../pipeline/response.ts';
import type { Cursor } from '../source/cursor.ts';
import { RequestUse } from './request-scope.ts';

import type { Responder } from './responder.ts';

export function manualResponder(at: Cursor, names: Names): Responder {
  const head = compileHead(at, names);
  const body = at.at('body').value === undefined ? undefined : compileTemplate(at.at('body'), names);
  if (body && (head.status === 204 || head.status === 304))
    at.at('body').error(`a ${head.status} answer has no body`, 'key');
  const use = new RequestUse([...head.references, ...(body?.references ?? [])]);
  const scopeOf = use.scoper();
  return {
    use,
    constant: head.constant && (body?.constant ?? true),
    values: (checked, _, services) => scopeOf(checked, services).request,
    answer(request, _, { services: { clock, vars, server } }) {
      const scope = { $clock: clock, request, vars, server };
      try {
        const { status, headers, format, options } = head.evaluate(scope, null);
        const content = body && { value: body.evaluate(scope, null) };
        return { ok: true, answer: { status, headers, format, options, content } };
      } catch (error) {
        return { ok: false, failure: new RunFailure(error, { step: 'respond', position: at.position() }) };
      }
    },
  };
}
