# yaml-language-server: $schema=../../.schemas/workspace.json
description: The places within a distance of a point, nearest first
parameters:
  lon: { type: number }
  lat: { type: number }
  km: { type: number, default: 200 }
  format: { enum: [geojson, csv], default: geojson }
steps:
  - id: centre
    point:
      lon: ${{ params.lon }}
      lat: ${{ params.lat }}

  - from: input
    read:
      path: resources/places.csv
      columns: { name: string, lon: number, lat: number }
  - point:
      lon: ${{ row.lon }}
      lat: ${{ row.lat }}
  - spatialJoin:
      with: centre
      within: ${{ params.km }}km
      distance: km
      unit: km
  - set:
      km: ${{ round(row.km, 1) }}
  - sort: km
  - select: [name, country, km, geometry]
  - respond:
      format: ${{ params.format }}
