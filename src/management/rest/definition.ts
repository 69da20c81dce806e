import * as z from 'zod';
import type { BuiltInRole } from '../../access/rule.ts';
import type { Call, Reply } from '../../apis/call.ts';
import type { Route } from '../../apis/route.ts';
import { andThen, type Maybe } from '../../pipeline/flow.ts';
import { toJson } from '../../values/json.ts';
import type { Value } from '../../values/value.ts';
import type { Context } from '../operations/operation.ts';
import { bodyOf, inputReader, routeOf } from './request.ts';

/** What a call answers when it succeeds: for its documentation, and to make the reply. */
export interface Output<Result> {
  status: number;
  content?: { type: string; schema: z.ZodType };
  reply(result: Result): Reply;
}

interface Description {
  /** Its `operationId`. */
  id: string;
  summary: string;
  /** That of its operation. Checked here too, so that nobody else's body is read. */
  role: BuiltInRole | 'public';
  /** The files of a multipart body, which the call reads itself, are in the part of this name. */
  files?: string;
}

/** One row of the table from which both the router and the OpenAPI document are made. */
export interface RestCall extends Description {
  route: Route;
  input: z.ZodObject;
  body: z.ZodType | undefined;
  output: Omit<Output<unknown>, 'reply'>;
  /** `values` are those of the route's names. */
  handle(context: Context, call: Call, values: readonly string[]): Maybe<Reply>;
}

/** `key` is a method and a path. `input` has the path's parameters; its other fields are the query's. */
export function defineCall<Result, Input extends z.ZodRawShape = Record<never, never>, Body = undefined>(
  key: string,
  spec: Description & {
    input?: Input;
    body?: z.ZodType<Body>;
    output: Output<Result>;
    answer(context: Context, input: z.output<z.ZodObject<Input>>, body: Body, call: Call): Maybe<NoInfer<Result>>;
  },
): RestCall {
  const { body, output, answer } = spec;
  const route = routeOf(key);
  // Where the spec leaves out `input` or `body`, their types are the defaults above.
  const input = z.object((spec.input ?? {}) as Input);
  const readBody = body ? bodyOf(body) : () => undefined as Body;
  const readInput = inputReader(input, route.names);
  return {
    ...spec,
    route,
    input,
    body,
    handle(context, call, values) {
      const given = readInput(values, call.search);
      const result = andThen(readBody(call, context.runtime.services), (sent) => answer(context, given, sent, call));
      return andThen(result, output.reply);
    },
  };
}

export const noStore = { 'cache-control': 'no-store' };
const jsonHeaders = { 'content-type': 'application/json', ...noStore };

export function jsonReply(status: number, value: unknown): Reply {
  // It fits a schema of JSON, though its type has optional fields, which `Value` cannot say.
  return { status, headers: jsonHeaders, body: toJson(value as Value) };
}

export function json<Result>(schema: z.ZodType<Result>, status = 200): Output<Result> {
  return { status, content: { type: 'application/json', schema }, reply: (result) => jsonReply(status, result) };
}

export const nothing: Output<void> = { status: 204, reply: () => ({ status: 204, headers: noStore, body: null }) };

/** The call makes its own reply. */
export function raw(type: string, schema: z.ZodType = z.string()): Output<Reply> {
  return { status: 200, content: { type, schema }, reply: (reply) => reply };
}
