import { compress } from '../apis/negotiate.ts';
import { problem } from '../apis/problem-document.ts';
import type { Route } from './route.ts';

export const mcp: Route = async (call, runtime, context) => {
  const api = runtime.revision.apis.get(context.req.param('namespace') ?? '');
  if (!api?.spec.mcp) return problem(404, 'no API with this namespace says "mcp: true"');
  // The SDK is large, so it loads only once an API that offers tools is asked for them.
  const { serveMcp } = await import('../apis/mcp/transport.ts');
  return compress(await serveMcp(api, call, runtime), call);
};
