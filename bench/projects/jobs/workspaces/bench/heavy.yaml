description: Keeps a core busy until it is cancelled
steps:
  - clone: { count: 100000000000, as: n }
  - filter: sha256(text(row.n)) == ''
