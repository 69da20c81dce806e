title: A manual response
security: public
endpoints:
  GET /ping:
    respond: { status: 200, body: { ok: true } }
