description: Give the same answer as the manual response
steps:
  - set: { ok: true }
  - respond: { one: true }
