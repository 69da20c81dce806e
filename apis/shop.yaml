# yaml-language-server: $schema=../.schemas/api.json
title: Shop
version: 1.0.0
summary: A catalogue kept in CSV files, and invoices priced against it
owner: Purchasing
security: public
mcp: true

schemas:
  Item:
    type: object
    required: [code, name, maker, price, stock]
    properties:
      code: { type: string, examples: [KB-01] }
      name: { type: string }
      maker: { type: string }
      price: { type: number }
      stock: { type: integer }
  Line:
    type: object
    required: [Item, Code, Manufacturer, Price, Quantity]
    properties:
      Item: { type: string, examples: [14-inch laptop] }
      Code: { type: string, examples: [LP-14] }
      Manufacturer: { type: string, examples: [Northwind] }
      Price: { type: number, minimum: 0, examples: [1299] }
      Quantity: { type: integer, minimum: 0, examples: [2] }
  Invoice:
    type: object
    required: [invoice_items]
    properties:
      invoice_items: { type: array, items: { $ref: Line } }
  PricedInvoice:
    type: object
    required: [currency, total, lines]
    properties:
      currency: { type: string }
      total: { type: number }
      lines:
        type: array
        items:
          type: object
          properties:
            Code: { type: string }
            Quantity: { type: integer }
            total: { type: number }
            company: { type: string }
            leadDays: { type: integer }

endpoints:
  GET /ping:
    summary: Whether the shop is open
    respond:
      body: { ok: true }

  GET /items:
    summary: The catalogue, dearest first
    tags: [items]
    query:
      maker: { type: string, description: Only this maker's items }
      limit: { type: integer, default: 20 }
    cache: 1m
    workspace: shop/listItems
    responses:
      200:
        schema: { type: array, items: { $ref: Item } }

  GET /items/{code}:
    summary: One item
    tags: [items]
    workspace: shop/getItem
    responses:
      200: { schema: Item }
      404: { description: No item has this code }

  POST /invoices:
    summary: Price an invoice, and say who delivers each line
    tags: [invoices]
    body: { schema: Invoice }
    workspace: shop/priceInvoice
    purges: []
    responses:
      200: { schema: PricedInvoice }
      422: { description: A line names a manufacturer that the shop does not know }

  GET /stock:
    summary: What the stock is worth, by maker
    tags: [items]
    security: { roles: [buyers] }
    workspace: shop/stockValue
