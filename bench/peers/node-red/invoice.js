import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { readMakers } from '../makers.js';
import { isInvoice, priceInvoice } from '../price-invoice.js';
import { chain, change, httpIn, httpResponse, set, tab } from './flows.js';

const loadMakers = `flow.set('makers', new Map(${JSON.stringify(readMakers())}));`;
const functionNode = (func, initialize = '') => ({ type: 'function', outputs: 1, func, initialize });

export function invoiceAsFunction(path) {
  const code = `${isInvoice}
    ${priceInvoice}
    if (isInvoice(msg.payload)) {
      msg.payload = priceInvoice(msg.payload, flow.get('makers'));
    } else {
      msg.statusCode = 400;
      msg.payload = { error: 'invalid invoice' };
    }
    return msg;`;
  return tab('invoice', chain('invoice', [httpIn('post', path), functionNode(code, loadMakers), httpResponse()]));
}

export function invoiceAsNodes(path) {
  const api = parse(readFileSync(new URL('../../projects/invoice/apis/bench.yaml', import.meta.url), 'utf8'));
  const compute = `msg.payload.total = msg.payload.Price * msg.payload.Quantity;
    msg.payload.maker = msg.payload.Manufacturer.toLowerCase();
    return msg;`;
  const loadTables = `flow.set('schema', ${JSON.stringify(api.schemas.Invoice)});
    flow.set('makers', ${JSON.stringify(Object.fromEntries(readMakers()))});`;

  const pricing = chain('invoice', [
    httpIn('post', path),
    change(set('schema', 'flow', 'schema')),
    { type: 'json', property: 'payload', action: 'obj' },
    // The split node copies the whole message for each line, so the invoice is dropped from it first.
    change(set('payload', 'msg', 'payload.invoice_items')),
    { type: 'split', property: 'payload', arraySplt: 1, arraySpltType: 'len' },
    // `repair` renumbers the lines that pass, which tells the join node when it has them all.
    {
      type: 'switch',
      property: 'payload.Quantity',
      propertyType: 'msg',
      rules: [{ t: 'gt', v: '0', vt: 'num' }],
      repair: true,
      outputs: 1,
    },
    // A change node would compute with JSONata, which is slower.
    functionNode(compute, loadTables),
    change(set('payload.workspace', 'flow', 'makers[msg.payload.maker]')),
    { type: 'join', mode: 'auto' },
    httpResponse(),
  ]);
  const refusal = chain('refusal', [
    { type: 'catch', scope: [pricing.find(({ type }) => type === 'json').id] },
    change(set('payload', 'json', '{"error":"invalid invoice"}')),
    httpResponse('400'),
  ]);
  return tab('invoice', [...pricing, ...refusal]);
}
