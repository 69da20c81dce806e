# yaml-language-server: $schema=../../.schemas/workspace.json
description: Remove a supplier
parameters:
  code: { type: string }
steps:
  - sql:
      connection: suppliers
      query: delete from suppliers where code = :code
      values:
        code: ${{ params.code }}
  - respond: { status: 204 }
