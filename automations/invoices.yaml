# yaml-language-server: $schema=../.schemas/automation.json
description: >-
  Orders each line of an invoice from its manufacturer. To try it, copy resources/orders/invoice.json into
  data/invoices, and look in data/orders.

triggers:
  invoice:
    directory: { path: data/invoices, match: "*.json" }

actions:
  item:
    from: invoice
    run: orders/decodeInvoice
    with:
      invoice: ${{ invoice.path }}

  maker:
    from: item.InvoiceItem
    run: orders/getWorkspace
    with:
      manufacturer: ${{ item.Manufacturer }}

  # A further manufacturer needs only a workspace like the template, and a row in resources/orders/manufacturers.csv.
  order:
    from: maker.ManufacturerInfo
    when: item.Quantity > 0
    run: orders/${{ maker.workspace }}
    template: orders/appleOrder
    retry: { attempts: 3, delay: 5s, backoff: 2 }
    with:
      code: ${{ item.Code }}
      description: ${{ item.Item }}
      quantity: ${{ item.Quantity }}

  done:
    from: order
    merge: invoice

  tell:
    from: done
    steps:
      - log: Placed ${{ done.succeeded }} orders for ${{ invoice.name }}
