import type { Row } from '../../../values/value.ts';
import { GENERATED } from '../document.ts';

// What the server itself sends and takes, whatever an API declares.

const text = (description: string, more: Row = {}): Row => ({ type: 'string', ...more, description });
const link = { format: 'uri-reference' };

export const ownSchemas = {
  Problem: {
    type: 'object',
    description: 'An RFC 9457 problem document.',
    required: ['type', 'title', 'status', 'detail'],
    properties: {
      type: text('Always `about:blank`: the status says what kind of problem it is.', link),
      title: text("The status's name."),
      status: { type: 'integer' },
      detail: text('What went wrong.'),
      instance: text("The id under which the server's log says more.", link),
      errors: {
        type: 'array',
        description: 'Each bad field of the request.',
        items: {
          type: 'object',
          required: ['field', 'message'],
          properties: { field: text('Such as `body.lines[0].price`.'), message: text('What is wrong with it.') },
        },
      },
    },
  },
  AcceptedRequest: {
    type: 'object',
    description: 'A request that will be answered later.',
    required: ['id', 'status', 'statusUrl', 'resultUrl'],
    properties: {
      id: text("The request's id."),
      status: text('How far it has come.'),
      statusUrl: text('GET this to follow it.', link),
      resultUrl: text('GET this for the answer, once it has ended.', link),
    },
  },
} satisfies Record<string, Row>;

export const securitySchemes: Row = {
  bearer: { type: 'http', scheme: 'bearer', description: "A user's token, or a JWT.", [GENERATED]: true },
  basic: { type: 'http', scheme: 'basic', description: "A user's name and password.", [GENERATED]: true },
};

export const anyCredential: Row[] = Object.keys(securitySchemes).map((name) => ({ [name]: [] }));

export const locationHeader: Row = {
  Location: { description: 'The status URL.', schema: { type: 'string', ...link } },
};

const retry = { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } };
const challenge = { 'WWW-Authenticate': { schema: { type: 'string' } } };

export interface OwnError {
  name: string;
  description: string;
  headers?: Row;
}

export const ownErrors = {
  400: { name: 'BadRequest', description: 'A parameter or the body is not valid.' },
  401: { name: 'Unauthorized', description: 'The credential is missing or not valid.', headers: challenge },
  403: { name: 'Forbidden', description: 'The credential does not allow this.' },
  413: { name: 'ContentTooLarge', description: 'The body is too large.' },
  415: { name: 'UnsupportedMediaType', description: "The body's media type or encoding is not taken here." },
  429: { name: 'TooManyRequests', description: 'Too many requests, or too many wrong credentials.', headers: retry },
  500: { name: 'ServerError', description: "The request could not be answered; the server's log says why." },
  501: { name: 'NotImplemented', description: 'This endpoint is declared, but not written yet.' },
  503: { name: 'Unavailable', description: 'The server cannot take the request just now.', headers: retry },
  504: { name: 'Timeout', description: 'The answer took too long.' },
  default: { name: 'Refused', description: 'The request was refused for another reason.' },
} satisfies Record<string, OwnError>;
