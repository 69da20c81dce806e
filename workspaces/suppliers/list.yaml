# yaml-language-server: $schema=../../.schemas/workspace.json
description: Every supplier, by code
steps:
  - sql:
      connection: suppliers
      query: select * from suppliers order by code
