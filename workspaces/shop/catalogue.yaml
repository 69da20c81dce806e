# yaml-language-server: $schema=../../.schemas/workspace.json
description: Every item, typed. The other workspaces call this one.
steps:
  - read:
      path: resources/items.csv
      columns: { code: string, name: string, maker: string, price: number, stock: integer }
