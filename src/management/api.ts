import type { Call, Reply } from '../apis/call.ts';
import { problem } from '../apis/problem-document.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { ServerState } from './operations/operation.ts';

export type { ServerState };

export function manage(_call: Call, _runtime: Runtime, _server: ServerState): Maybe<Reply> {
  return problem(501, 'the management API has no calls yet');
}
