users:
  reader:
    roles: [readers]
    token: ${{ secrets.BENCH_TOKEN }}
