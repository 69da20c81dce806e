import type { Outcome } from '../pipeline/answer.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { Services } from '../pipeline/services.ts';
import type { Row } from '../values/value.ts';
import type { Body } from './body.ts';
import type { Call, Host } from './call.ts';
import type { Checked, RequestUse } from './request-scope.ts';

export interface Asking extends Pick<Call, 'onGone'> {
  body: Body;
  timeout: number;
  /** How many bytes of the answer to hold before streaming it, if not the usual. */
  hold: number | undefined;
}

/** What answers an endpoint: a manual response, or a workspace. */
export interface Responder {
  use: RequestUse;
  /** It gives every request the same answer. */
  constant: boolean;
  /** All of the request that the answer depends on, but for the body. Throws a 400 if the workspace refuses a value. */
  values(checked: Checked, body: Body, services: Services): Row;
  answer(values: Row, asking: Asking, host: Host): Maybe<Outcome>;
}
