import * as z from 'zod';
import { webUrl } from '../http/options.ts';

export const s3Options = z.strictObject({
  bucket: z
    .string()
    .regex(/^\w[\w.-]*$/, 'expected the name of a bucket')
    .describe('The bucket.'),
  prefix: z.string().default('').describe('The folder inside the bucket that paths start from.'),
  region: z
    .string()
    .regex(/^[\w-]+$/, 'expected a region such as eu-west-1')
    .default('us-east-1')
    .describe("The bucket's region."),
  url: webUrl.optional().describe('The server, if it is not Amazon.'),
  accessKey: z.string().min(1).describe('The id of the access key.'),
  secretKey: z.string().min(1).describe('Its secret.'),
  sessionToken: z.string().min(1).optional().describe('The token that comes with a temporary key.'),
});

export type S3Options = z.output<typeof s3Options>;
