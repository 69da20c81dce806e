description: Does nothing
steps:
  - create: []
