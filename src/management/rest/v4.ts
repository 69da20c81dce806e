import { apiCalls } from './apis.ts';
import { automationCalls } from './automations.ts';
import { defineCall, json, type RestCall } from './definition.ts';
import { valuesByName } from './job-shapes.ts';
import { jobCalls } from './jobs.ts';
import { openApiDocument } from './openapi.ts';
import { resourceCalls } from './resources.ts';
import { serverCalls } from './server.ts';
import { workspaceCalls } from './workspaces.ts';

export const V4 = '/fmeapiv4';

/** A call that is listed here is routed, guarded and documented. */
export const v4Calls: readonly RestCall[] = [
  ...jobCalls,
  ...workspaceCalls,
  ...apiCalls,
  ...automationCalls,
  ...resourceCalls,
  ...serverCalls,
  defineCall('GET /openapi.json', {
    id: 'getOpenApi',
    summary: 'Gives this document',
    role: 'viewer',
    output: json(valuesByName),
    answer: ({ runtime }) => openApiDocument(v4Calls, `${runtime.settings.server.url ?? ''}${V4}`),
  }),
];
