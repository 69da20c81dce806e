// These two resolve to the repository's own packages, so the peer always has Millrace's versions.
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { readMakers } from '../makers.js';
import { isInvoice, priceInvoice } from '../price-invoice.js';

const makers = new Map(readMakers());
const app = new Hono();

app.get('/api/bench/ping', (c) => c.json({ ok: true }));

app.post('/api/bench/invoices', async (c) => {
  const invoice = await c.req.json().catch(() => undefined);
  if (!isInvoice(invoice)) return c.json({ error: 'invalid invoice' }, 400);
  return c.json(priceInvoice(invoice, makers));
});

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.argv[2]) });
