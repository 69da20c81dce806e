/** Each kind of thing that an import leaves out or changes, with what became of it. */
export const lossKinds = {
  method: 'operations left out, since only GET, POST, PUT, PATCH, DELETE and HEAD are served',
  path: 'paths changed, since no route can be written that way',
  collision: 'operations moved, since another answers the same requests',
  reference: 'references that lead to another file, to nothing or in a circle; such a schema takes any value',
  callback: 'callbacks and webhooks left out',
  link: 'links left out',
  security: 'security schemes and requirements left out; set "security" to say who may call',
  public: 'open in the document, but closed here; set "security: public" to open them',
  server: 'servers and base paths left out, since the API is served under its namespace',
  parameter: 'parameters left out',
  style: 'parameters that are written another way here',
  body: 'request bodies left out, since GET and HEAD have none',
  mediaType: 'media types or their schemas left out',
  header: 'response headers left out',
  example: 'examples left out; --examples answers with one of each operation',
  name: 'names changed',
  keyword: 'schema keywords left out, since they are unknown or their values are not valid',
  value: 'defaults and enum values left out, since they do not fit their schemas',
  malformed: 'parts left out, since they are not valid OpenAPI',
  field: 'fields left out, since an API file has no place for them',
  extension: 'vendor extensions left out',
} as const;

export type LossKind = keyof typeof lossKinds;

export interface Loss {
  kind: LossKind;
  /** The keys that lead to it in the document, joined by dots. */
  at: string;
  detail?: string;
}
