# yaml-language-server: $schema=../../.schemas/workspace.json
description: Place an order with Hasbro, as a file of its own
parameters:
  code: { type: string }
  description: { type: string }
  quantity: { type: integer, minimum: 1 }
steps:
  - create:
      code: ${{ params.code }}
      description: ${{ params.description }}
      quantity: ${{ params.quantity }}
  # A job that runs again has the same id, so it replaces its own file.
  - write: data/orders/hasbro-${{ job.id }}.csv
