# yaml-language-server: $schema=.schemas/config.json
server:
  port: ${{ env.PORT ?? 8080 }}

vars:
  currency: EUR

environments:
  production:
    server: { host: 0.0.0.0 }
