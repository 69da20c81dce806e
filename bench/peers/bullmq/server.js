import { serve } from '@hono/node-server';
import { Queue } from 'bullmq';
import { Hono } from 'hono';

const [port, redisPort] = process.argv.slice(2).map(Number);
const queue = new Queue('bench', { connection: { host: '127.0.0.1', port: redisPort } });
const app = new Hono();

app.post('/jobs', async (c) => c.json({ id: Number((await queue.add('noop', await c.req.json())).id) }, 202));

app.get('/count', async (c) => c.json({ totalCount: await queue.getJobCountByTypes(...c.req.queries('status')) }));

await queue.waitUntilReady();
serve({ fetch: app.fetch, hostname: '127.0.0.1', port });
