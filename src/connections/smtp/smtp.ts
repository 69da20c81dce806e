import * as z from 'zod';
import { type Connection, defineConnection } from '../connection.ts';
import { Pool } from '../pool.ts';
import { type Address, parseAddress } from './address.ts';

export interface Mail {
  from: Address;
  to: Address[];
  cc: Address[];
  bcc: Address[];
  replyTo: Address[];
  subject: string;
  text: string | undefined;
  html: string | undefined;
  attachments: { filename: string; content: Buffer }[];
}

export interface Mailer extends Connection {
  readonly from: Address | undefined;
  send(mail: Mail, signal: AbortSignal | undefined): Promise<void>;
}

const options = z.strictObject({
  url: z
    .string()
    .refine(
      (url) => /^smtps?:\/\/./.test(url) && URL.canParse(url),
      'expected a URL such as smtp://mail.example.com:587',
    )
    .describe('The server: `smtp://host:587`, or `smtps://host:465` for TLS from the start.'),
  user: z.string().min(1).optional().describe('The name to sign in with, if the URL holds none.'),
  password: z.string().min(1).optional().describe('Its password.'),
  from: z
    .string()
    .refine(parseAddress, 'expected an address such as "Shop <shop@example.com>"')
    .optional()
    .describe('The sender, unless a step names another.'),
  tls: z
    .boolean()
    .optional()
    .describe('Insists on STARTTLS, or never uses it. By default a password leaves this machine only over TLS.'),
});

export type SmtpOptions = z.output<typeof options>;

/** Mail servers limit the connections of one client, often to three or so. */
const LINES = 3;

export const smtp = defineConnection({
  type: 'smtp',
  summary: 'A mail server, for `email`.',
  options,
  example: `
mail:
  type: smtp
  url: smtp://mail.example.com:587
  user: shop
  password: \${{ secrets.MAIL_PASSWORD }}
  from: Shop <shop@example.com>`,
  open(settings, context): Mailer {
    const pool = new Pool(async () => new (await import('./line.ts')).SmtpLine(settings, context), LINES, context);
    return {
      from: parseAddress(settings.from ?? ''),
      async send(mail, signal) {
        const lease = await pool.acquire(signal);
        await lease.use((line) => line.send(mail), signal).finally(lease.release);
      },
      close: () => pool.close(),
    };
  },
});
