description: A small answer
steps:
  - create: { ok: true }
