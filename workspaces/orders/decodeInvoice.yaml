# yaml-language-server: $schema=../../.schemas/workspace.json
description: Make a message of each line of an invoice
parameters:
  invoice: { type: file, prompt: The invoice }
steps:
  - read:
      path: ${{ params.invoice }}
      records: invoice_items
  - emit: InvoiceItem
