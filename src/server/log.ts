import { styleText } from 'node:util';
import type { Call } from '../apis/call.ts';
import type { Log } from '../pipeline/services.ts';
import type { Change } from '../project/changes.ts';
import { redact } from '../runtime/settings.ts';
import { formatProblem, headline, isError, type Problem } from '../source/problem.ts';
import { toJson } from '../values/json.ts';
import type { Row } from '../values/value.ts';

type Level = Parameters<Log['write']>[0];

export interface Sink {
  write(bytes: Buffer): void;
}

/** Lines leave the heap in small pieces, which spares the garbage collector, and the process in large ones. */
const PIECE = 16_384;
const FLUSH_PIECES = 64;
const NEEDS_ESCAPE = /[^ !#-[\]-~]/;
const FLUSH_AFTER = 50;
const LISTED_CHANGES = 20;
const REMEMBERED_SECRETS = 1000;
const colours = { info: 'reset', warn: 'yellow', error: 'red' } as const;
const marks = { added: '+', changed: '~', removed: '-' };

/** The server's log: text for a person at a terminal, and else one JSON object a line. */
export class ServerLog implements Log {
  readonly isForPeople: boolean;
  readonly #sink: Sink;
  readonly #hasColours: boolean;
  #secrets: string[] = [];
  #pending = '';
  #pieces: Buffer[] = [];
  /** For a person; `#pending` is then for the archive alone. */
  #shown = '';
  #archive: Sink | undefined;
  #timer: NodeJS.Timeout | undefined;
  #instant = 0;
  #time = '';

  constructor(sink: Sink, { isForPeople = false, hasColours = false } = {}) {
    this.#sink = sink;
    this.isForPeople = isForPeople;
    this.#hasColours = hasColours;
  }

  /** Keeps these values out of every message from now on. Earlier ones stay, since runs under way may hold them. */
  conceal(secrets: readonly string[]): void {
    const kept = [...new Set([...secrets, ...this.#secrets])].slice(0, REMEMBERED_SECRETS);
    this.#secrets = kept.sort((a, b) => b.length - a.length);
  }

  redact(text: string): string {
    return redact(text, this.#secrets);
  }

  /** Gives the JSON lines to `archive` too. */
  copyTo(archive: Sink): void {
    this.#archive = archive;
  }

  write(level: Level, text: string, fields: Row = {}): void {
    const message = this.redact(text);
    const { stack, ...others } = fields;
    const trace = typeof stack === 'string' ? redact(stack, this.#secrets) : undefined;
    this.#add(`${toJson({ time: this.#now(), level, message, ...others, ...(trace && { stack: trace }) })}\n`);
    if (!this.isForPeople) return;
    const origin = fields.workspace ?? fields.endpoint;
    this.#say(
      `${origin ? `${origin}: ` : ''}${this.#paint(colours[level], printable(message))}${trace ? `\n${trace}` : ''}`,
    );
  }

  /** The hottest path of the server, so its JSON is put together by hand. The query and the body are never logged. */
  request({ method, path, endpoint, user }: Call, status: number, milliseconds: number, cut = false): void {
    // Whole numbers print several times as fast as a fraction.
    const tenths = Math.round(milliseconds * 10);
    const ms = `${Math.floor(tenths / 10)}.${tenths % 10}`;
    if (this.isForPeople) {
      const shown = this.#paint(status < 400 ? 'green' : status < 500 ? 'yellow' : 'red', String(status));
      this.#say(`${shown} ${method} ${printable(path)} ${this.#paint('dim', `${ms} ms${cut ? ', cut off' : ''}`)}`);
    }
    const api = endpoint ? `,"api":"${endpoint.namespace}"` : '';
    const more = (user ? `,"user":${JSON.stringify(user.name)}` : '') + (cut ? ',"cutOff":true' : '');
    this.#add(
      `{"time":"${this.#now()}","level":"info","message":"request"${api},"method":"${method}","path":${NEEDS_ESCAPE.test(path) ? JSON.stringify(path) : `"${path}"`},"status":${status},"ms":${ms}${more}}\n`,
    );
  }

  problems(problems: readonly Problem[]): void {
    for (const problem of problems) {
      const { file, line, column } = problem;
      const level = isError(problem) ? 'error' : 'warn';
      if (this.isForPeople)
        this.#show(`${this.#paint(colours[level], redact(formatProblem(problem), this.#secrets))}\n`);
      else this.write(level, headline(problem), { file, line, column });
    }
  }

  applied(revision: string, changes: readonly Change[]): void {
    const lines = changes.slice(0, LISTED_CHANGES).map(({ kind, name }) => `${marks[kind]} ${name}`);
    if (changes.length > LISTED_CHANGES) lines.push(`and ${changes.length - LISTED_CHANGES} more`);
    this.write('info', `applied revision ${revision}`, { revision, changes: lines });
    this.show(lines);
  }

  /** Lines that only a person wants. */
  show(lines: readonly string[]): void {
    if (this.isForPeople) for (const line of lines) this.#show(`         ${printable(line)}\n`);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const lines = Buffer.concat([...this.#pieces.splice(0), Buffer.from(this.#pending)]);
    const output = this.isForPeople ? Buffer.from(this.#shown) : lines;
    if (output.length > 0) this.#sink.write(output);
    if (lines.length > 0) this.#archive?.write(lines);
    this.#pending = this.#shown = '';
  }

  #say(line: string): void {
    this.#show(`${this.#paint('dim', new Date().toTimeString().slice(0, 8))} ${line}\n`);
  }

  #paint(colour: Parameters<typeof styleText>[0], text: string): string {
    return this.#hasColours && colour !== 'reset' ? styleText(colour, text, { validateStream: false }) : text;
  }

  #show(text: string): void {
    this.#shown += text;
    this.#add('');
  }

  #add(line: string): void {
    this.#pending += line;
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_AFTER).unref();
    if (this.#pending.length < PIECE) return;
    this.#pieces.push(Buffer.from(this.#pending));
    this.#pending = '';
    if (this.#pieces.length >= FLUSH_PIECES) this.flush();
  }

  #now(): string {
    const instant = Date.now();
    if (instant !== this.#instant) [this.#instant, this.#time] = [instant, new Date(instant).toISOString()];
    return this.#time;
  }
}

/** Users' text can neither forge a line nor steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
