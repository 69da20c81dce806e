# yaml-language-server: $schema=../../.schemas/workspace.json
description: Add a supplier, unless its code is taken
steps:
  - id: insert
    sql:
      connection: suppliers
      query: insert into suppliers values (:code, :name, :country) returning *
      values:
        code: ${{ row.code }}
        name: ${{ row.name }}
        country: ${{ row.country }}
  - respond:
      status: 201
      one: true
      headers:
        Location: /api/purchasing/suppliers/${{ urlEncode(row.code) }}

  - from: insert.rejected
    catch: [conflict]
    fail:
      status: 409
      message: A supplier has the code ${{ row.code }} already
