import { unescape as decode } from 'node:querystring';
import type { NodemailerError } from 'nodemailer';
import MailComposer from 'nodemailer/lib/mail-composer';
import SMTPConnection from 'nodemailer/lib/smtp-connection';
import { DataError, invalid } from '../../values/data-error.ts';
import type { ConnectionContext } from '../connection.ts';
import type { Line } from '../pool.ts';
import { nameOf, unreachable } from '../waiting.ts';
import type { Mail, SmtpOptions } from './smtp.ts';

export class SmtpLine implements Line {
  isAlive = true;
  readonly #who: string;
  readonly #connection: SMTPConnection;
  readonly #login: { user: string; pass: string };
  #onLoss: ((error?: NodemailerError) => void) | undefined;

  constructor({ url, user, password, tls }: SmtpOptions, { name, limits }: ConnectionContext) {
    const server = new URL(url);
    const host = server.hostname.replace(/^\[|\]$/g, '');
    const secure = server.protocol === 'smtps:';
    const isLocal = /^(?:localhost|127\.[\d.]+|::1)$/.test(host);
    this.#who = nameOf(name);
    this.#login = { user: user ?? decode(server.username), pass: password ?? decode(server.password) };
    this.#connection = new SMTPConnection({
      host,
      port: Number(server.port) || (secure ? 465 : 587),
      secure,
      requireTLS: tls ?? (this.#login.user !== '' && !isLocal),
      ignoreTLS: !(tls ?? !isLocal),
      greetingTimeout: limits.idleUpstream,
      // The library's types lack this. Without it, closing waits five seconds for a server that hangs.
      ...{ socketCloseTimeout: 0 },
    });
    const lose = (error?: NodemailerError) => {
      this.isAlive = false;
      this.#onLoss?.(error);
    };
    this.#connection.on('error', lose).on('end', lose);
  }

  async connect(): Promise<void> {
    await this.#call((done) => this.#connection.connect(done));
    if (this.#login.user) await this.#call((done) => this.#connection.login(this.#login, done));
  }

  async send(mail: Mail): Promise<void> {
    const message = new MailComposer({ ...mail, disableFileAccess: true, disableUrlAccess: true }).compile();
    const { from, to } = message.getEnvelope();
    const content = await message.build();
    const sent = await this.#call<{ rejected: string[] }>((done) => this.#connection.send({ from, to }, content, done));
    const refused = sent?.rejected.length;
    if (refused)
      throw invalid(`${this.#who} refused ${refused} of ${to.length} recipients; the others got the message`);
  }

  async close(): Promise<void> {
    this.isAlive = false;
    this.#connection.close();
  }

  #call<T>(start: (done: (error?: NodemailerError | null, result?: T) => void) => void): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      // After a refusal the server may still be in the middle of a message, so the line is not used again.
      this.#onLoss = (error) => {
        this.isAlive = false;
        reject(this.#fault(error));
      };
      start((error, result) => (error ? this.#onLoss?.(error) : resolve(result)));
    });
  }

  /** The server's own words are left out, since they quote addresses. */
  #fault(error: NodemailerError | undefined): DataError {
    const { code, responseCode } = error ?? {};
    if (code === 'EAUTH') return new DataError('unavailable', `${this.#who} refused the user or password`);
    if (code === 'ETLS') return new DataError('unavailable', `${this.#who} could not start TLS`);
    if (responseCode) {
      const what = code === 'EENVELOPE' ? 'the sender or the recipients' : 'the message';
      const isLasting = responseCode >= 500 && responseCode !== 530;
      return new DataError(isLasting ? 'invalid' : 'unavailable', `${this.#who} refused ${what} with ${responseCode}`);
    }
    // The library replaces the code of a socket's error with its own, but keeps its message.
    if (code === 'ESOCKET' && error)
      return new DataError('unavailable', `${this.#who} is out of reach: ${error.message}`);
    return unreachable(this.#who, error);
  }
}
