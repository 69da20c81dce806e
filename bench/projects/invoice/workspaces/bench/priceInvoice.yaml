description: Price the lines of an invoice
parameters:
  minimum: { type: number, default: 0, minimum: 0 }
steps:
  - split: invoice_items
  - filter: row.Quantity > params.minimum
  - set:
      total: ${{ row.Price * row.Quantity }}
      maker: ${{ row.Manufacturer.toLowerCase() }}
  - join: { file: resources/makers.csv, on: { maker: manufacturer }, fields: [workspace], expect: one }
  - respond: {}
