# yaml-language-server: $schema=.schemas/config.json
server:
  port: ${{ env.PORT ?? 8080 }}

vars:
  currency: EUR

connections:
  flow: { type: http, self: viewer }
  suppliers:
    type: sqlite
    url: data/suppliers.db
    setup: |
      create table if not exists suppliers (
        code text primary key,
        name text not null,
        country text
      )

environments:
  production:
    server: { host: 0.0.0.0 }
