# yaml-language-server: $schema=../../.schemas/workspace.json
description: Every job that has ended, fetched page by page from this server's own management API
steps:
  - http:
      connection: flow
      spec: /fmeapiv4/openapi.json
      operation: listJobs
      parameters:
        status: [success, failure]
      records: items
      paginate: { offset: offset, limit: limit, size: 1000, total: totalCount }
  # A job that ends meanwhile pushes the others down, so one may come twice.
  - dedupe: id
