# yaml-language-server: $schema=../../.schemas/workspace.json
description: Look up the workspace that orders from a manufacturer
parameters:
  manufacturer: { type: string }
steps:
  - set:
      manufacturer: ${{ params.manufacturer.trim().toLowerCase() }}
  - id: known
    join:
      file: resources/orders/manufacturers.csv
      on: manufacturer
      fields: [workspace]
  - emit: ManufacturerInfo

  - from: known.unmatched
    fail: No workspace orders from ${{ params.manufacturer }}
