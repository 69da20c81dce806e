description: The country of each point
parameters:
  points: { type: file }
  countries: { type: file }
steps:
  - read: ${{ params.points }}
  # Sorting holds every point back until all are read, so that only the join lies between the two marks.
  - id: points
    sort: [id]
  - limit: 1
  - log: join starts
  - from: points
    spatialJoin:
      file: ${{ params.countries }}
      fields: [name]
      keep: all
  - aggregate:
      fields:
        names: { list: name }
  - log: join ends
