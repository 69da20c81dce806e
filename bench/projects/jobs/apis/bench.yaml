security: public
endpoints:
  GET /ping:
    workspace: bench/ping
