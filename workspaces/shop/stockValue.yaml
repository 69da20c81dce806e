# yaml-language-server: $schema=../../.schemas/workspace.json
description: What the stock is worth, by maker
steps:
  - call: shop/catalogue
  - set:
      value: ${{ row.price * row.stock }}
  - aggregate:
      by: maker
      fields:
        items: { count: "*" }
        value: { sum: value }
  - set:
      value: ${{ round(row.value, 2) }}
  - sort: -value
