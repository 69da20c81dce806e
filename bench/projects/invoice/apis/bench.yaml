title: Invoices
security: public
schemas:
  Invoice:
    type: object
    required: [invoice_id, invoice_items]
    properties:
      invoice_id: { type: string }
      invoice_items:
        type: array
        minItems: 1
        items:
          type: object
          required: [Item, Manufacturer, Price, Quantity]
          properties:
            Item: { type: string }
            Manufacturer: { type: string }
            Price: { type: number, minimum: 0 }
            Quantity: { type: integer, minimum: 0 }
endpoints:
  POST /invoices:
    body: { schema: Invoice }
    workspace: bench/priceInvoice
