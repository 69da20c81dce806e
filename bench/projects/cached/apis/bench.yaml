title: A cached answer behind a token
security: { roles: [readers] }
cache: 5m
endpoints:
  GET /ping:
    workspace: bench/ping
