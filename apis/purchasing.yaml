# yaml-language-server: $schema=../.schemas/api.json
title: Purchasing
summary: Create, read, update and delete, on SQLite. Anyone may read; writing needs a credential.
owner: Purchasing
cache: 1m

schemas:
  Details:
    type: object
    required: [name]
    properties:
      name: { type: string, minLength: 1, examples: [Portside GmbH] }
      country: { type: [string, "null"], minLength: 2, maxLength: 2, examples: [DE] }
  Supplier:
    $ref: Details
    required: [code]
    properties:
      code: { type: string, minLength: 1, examples: [portside] }

endpoints:
  GET /suppliers:
    summary: Every supplier
    security: public
    workspace: suppliers/list
    responses:
      200:
        schema: { type: array, items: { $ref: Supplier } }

  POST /suppliers:
    summary: Add a supplier
    body: { schema: Supplier }
    workspace: suppliers/add
    responses:
      201: { schema: Supplier }
      409: { description: A supplier has this code already }

  GET /suppliers/{code}:
    summary: One supplier
    security: public
    workspace: suppliers/get
    responses:
      200: { schema: Supplier }
      404: &missing { description: No supplier has this code }

  PUT /suppliers/{code}:
    summary: Replace a supplier's details
    body: { schema: Details }
    workspace: suppliers/update
    responses:
      200: { schema: Supplier }
      404: *missing

  DELETE /suppliers/{code}:
    summary: Remove a supplier, if there is one
    workspace: suppliers/remove
    responses:
      204: { description: It is gone }
