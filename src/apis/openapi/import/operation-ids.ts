import { freeName, type Nameable, nameOperations, usualName } from '../operation-id.ts';
import { type Foreign, textAt } from './foreign.ts';
import type { Operation } from './routes.ts';

/** The `operationId` that each endpoint must declare: unique, and none where an export would give the same anyway. */
export function declaredIds(operations: readonly Operation[], foreign: Foreign): (string | undefined)[] {
  const written = operations.map(({ at }) => textAt(at.at('operationId')));
  const taken = new Set(written);
  const seen = new Set<string | undefined>();
  const endpoints = operations.map(({ route, at }, index): Nameable => {
    let operationId = written[index];
    if (operationId !== undefined && seen.has(operationId)) {
      operationId = freeName(operationId, taken);
      taken.add(operationId);
      foreign.lose('name', at.at('operationId'), operationId);
    }
    seen.add(operationId);
    return { ...route, spec: { operationId } };
  });

  const wanted = nameOperations(endpoints);
  for (const [endpoint, name] of wanted)
    endpoint.spec.operationId = name.startsWith(usualName(endpoint)) ? undefined : name;
  // Declaring one name can change the number that another gets.
  for (;;) {
    const wrong = [...nameOperations(endpoints)].filter(([endpoint, name]) => name !== wanted.get(endpoint));
    if (wrong.length === 0) return endpoints.map(({ spec }) => spec.operationId);
    for (const [endpoint] of wrong) endpoint.spec.operationId = wanted.get(endpoint);
  }
}
