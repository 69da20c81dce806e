# yaml-language-server: $schema=../../.schemas/workspace.json
description: The catalogue, dearest first
parameters:
  maker: { type: string, required: false }
  limit: { type: integer, default: 20, minimum: 1, maximum: 100 }
steps:
  - call: shop/catalogue
  - filter: params.maker == null || row.maker == params.maker.toLowerCase()
  - sort: [-price, code]
  - limit: ${{ params.limit }}
