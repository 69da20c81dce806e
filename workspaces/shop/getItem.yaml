# yaml-language-server: $schema=../../.schemas/workspace.json
description: One item, by its code
parameters:
  code: { type: string }
steps:
  - call: shop/catalogue
  - filter: row.code == params.code.toUpperCase()
  - respond: { one: true }
