// Node-RED's function node gets these two as source text, so they may use nothing from outside themselves.

/** The rules of the schema `Invoice` in projects/invoice/apis/bench.yaml. */
export function isInvoice(invoice) {
  return (
    typeof invoice?.invoice_id === 'string' &&
    Array.isArray(invoice.invoice_items) &&
    invoice.invoice_items.length > 0 &&
    invoice.invoice_items.every(
      (line) =>
        typeof line?.Item === 'string' &&
        typeof line.Manufacturer === 'string' &&
        typeof line.Price === 'number' &&
        line.Price >= 0 &&
        Number.isInteger(line.Quantity) &&
        line.Quantity >= 0,
    )
  );
}

/** Adds to the parsed lines in place, which is faster than copying them. */
export function priceInvoice(invoice, makers) {
  const lines = invoice.invoice_items.filter((line) => line.Quantity > 0);
  for (const line of lines) {
    line.total = line.Price * line.Quantity;
    line.maker = line.Manufacturer.toLowerCase();
    line.workspace = makers.get(line.maker);
    if (line.workspace === undefined) throw new Error(`unknown manufacturer ${line.Manufacturer}`);
  }
  return lines;
}
