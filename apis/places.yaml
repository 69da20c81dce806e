# yaml-language-server: $schema=../.schemas/api.json
title: Places
summary: Cities near a point, as GeoJSON or CSV
owner: Logistics
security: public
cache: 10m

endpoints:
  GET /near:
    summary: The places within a distance, nearest first
    query:
      lon: { type: number, required: true, minimum: -180, maximum: 180, examples: [4.9] }
      lat: { type: number, required: true, minimum: -90, maximum: 90, examples: [52.37] }
      km: { type: number, default: 200, exclusiveMinimum: 0, maximum: 20000 }
      format: { enum: [geojson, csv], default: geojson }
    workspace: places/near
    responses:
      200: { contentType: [application/geo+json, text/csv] }
