import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { Call, Reply } from '../apis/call.ts';
import type { Maybe } from '../pipeline/flow.ts';
import type { Runtime } from '../runtime/runtime.ts';

export type Bindings = { Bindings: HttpBindings };

/** Answers a request from the runtime that was current when it arrived. */
export type Route = (call: Call, runtime: Runtime, context: Context<Bindings>) => Maybe<Reply>;
