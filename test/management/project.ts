import { expect } from 'vitest';
import { asAdmin, serve } from '../harness.ts';

const names = ['operator', 'viewer', 'buyer'];
const tokenOf = (name) => `the-long-token-of-the-${name}`;

export const variables = Object.fromEntries(names.map((name) => [name.toUpperCase(), tokenOf(name)]));
export const as = (name) => (name === 'admin' ? asAdmin : { authorization: `fmetoken token=${tokenOf(name)}` });

export const files = {
  'flow.config.yaml': `
    users:
      olga: { roles: [operator], token: "\${{ secrets.OPERATOR }}" }
      vera: { roles: [viewer], token: "\${{ secrets.VIEWER }}" }
      bo: { roles: [buyer], token: "\${{ secrets.BUYER }}" }
    engines:
      main: { properties: [big] }
    queues:
      parked: { engines: { match: "engine.properties.includes('absent')" } }
    limits: { upload: 1MB }
  `,
  'apis/shop.yaml': `
    title: Shop
    owner: sales
    security: public
    endpoints:
      GET /items/{name}: { workspace: shop/greet, cache: 1h }
      GET /later: {}
  `,
  'apis/ping.yaml': `
    security: public
    endpoints:
      GET /: { respond: { body: pong } }
  `,
  'workspaces/shop/greet.yaml': `
    title: Greeting
    parameters:
      name: { type: string, prompt: Who }
      times: { type: integer, default: 2, minimum: 1 }
    steps:
      - clone: { count: "\${{ params.times }}" }
      - log: Hello \${{ params.name }}
  `,
  'workspaces/shop/refuse.yaml': `
    parameters: { name: { type: string } }
    steps:
      - fail: Not for \${{ params.name }}
  `,
  'workspaces/files/count.yaml': `
    parameters: { source: { type: file } }
    steps:
      - read: \${{ params.source }}
  `,
  'resources/tables/items.csv': 'code\nA\nB\n',
};

export async function manageable(more = {}) {
  const served = await serve({ ...files, ...more }, { variables });
  /** A line such as `POST /jobs`, under V4. */
  const v4 = (line, { role = 'admin', headers = {}, ...options } = {}) =>
    served.request(line.replace('/', '/fmeapiv4/'), { headers: { ...as(role), ...headers }, ...options });
  const v3 = (line, { role = 'admin', ...options } = {}) =>
    served.request(line.replace('/', '/fmerest/v3/'), { headers: as(role), ...options });
  async function submit(workspace, publishedParameters, rest = {}, path = '/jobs/sync') {
    const { json, status } = await v4(`POST ${path}`, {
      json: { repository: 'shop', workspace, publishedParameters, ...rest },
    });
    expect(status, JSON.stringify(json)).toBeLessThan(300);
    return json;
  }
  /** No engine serves this queue, so the job stays in it. */
  const park = () => submit('greet', { name: 'Ana' }, { queue: 'parked' }, '/jobs');
  return { ...served, v4, v3, run: submit, park };
}
