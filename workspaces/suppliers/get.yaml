# yaml-language-server: $schema=../../.schemas/workspace.json
description: One supplier
parameters:
  code: { type: string }
steps:
  - sql:
      connection: suppliers
      query: select * from suppliers where code = :code
      values:
        code: ${{ params.code }}
  - respond: { one: true }
