# yaml-language-server: $schema=../../.schemas/workspace.json
description: Price the lines of an invoice, and say who delivers each
steps:
  - split: invoice_items
  - id: ordered
    filter: row.Quantity > 0
  - set:
      total: ${{ round(row.Price * row.Quantity, 2) }}
      maker: ${{ row.Manufacturer.toLowerCase() }}
  - id: supplied
    join:
      file: resources/makers.csv
      columns: { leadDays: integer }
      on: maker
      fields: [company, leadDays]
  - select: [Code, Quantity, total, company, leadDays]
  - respond:
      body:
        currency: ${{ vars.currency }}
        total: ${{ round(sum(rows.map(line => line.total)), 2) }}
        lines: ${{ rows }}

  - from: supplied.unmatched
    fail:
      status: 422
      message: The shop does not know the manufacturer ${{ row.Manufacturer }}

  - from: ordered.failed
    log: Skipped ${{ row.Code }}, of which none is ordered
