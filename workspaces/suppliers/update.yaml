# yaml-language-server: $schema=../../.schemas/workspace.json
description: Replace a supplier's details
parameters:
  code: { type: string }
steps:
  - sql:
      connection: suppliers
      query: update suppliers set name = :name, country = :country where code = :code returning *
      values:
        code: ${{ params.code }}
        name: ${{ row.name }}
        country: ${{ row.country }}
  - respond: { one: true }
