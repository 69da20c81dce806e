import type { AnyNode } from 'acorn';
import type { Path } from '../../source/source-file.ts';
import { MOST_STEPS, refuseSteps, weight } from '../operations/bounds.ts';
import { explain, type Site } from '../operations/site.ts';
import type { Compiled } from '../scope.ts';

/** JavaScript text that can stand as an operand. Users' text enters it only through `quote`. */
export type Code = string;

export const quote = (text: string): Code => JSON.stringify(text);

/** A problem at a character of the text that `path` leads to, from the top of the template. */
export interface Fault {
  path: Path;
  offset: number;
  message: string;
}

/** A name from the scope, and the static fields that follow it. */
export interface Read {
  path: Path;
  steps: { name: string; offset: number }[];
  /** As `id` is in `headers.x-id`. */
  afterHyphen: boolean;
}

const DEEPEST = 250;
const LONGEST_QUOTE = 100;

/** The function that is being generated for one template, and what was found on the way. */
export class Program {
  readonly faults: Fault[] = [];
  readonly reads: Read[] = [];
  /** The variable behind each parameter of the arrow functions around the node at hand. */
  locals: ReadonlyMap<string, Code> = new Map();
  /** The text at hand, and where it stands in the template. */
  text = '';
  path: Path = [];

  readonly #emit: (node: AnyNode, program: Program) => Code;
  readonly #constants = new Map<unknown, Code>();
  readonly #declarations: Code[] = [];
  readonly #variables = new Set<Code>();
  #innerVariables: Set<Code> | undefined;
  #count = 0;
  #depth = 0;

  /** `emit` is handed in so that the modules it dispatches to can recurse without importing it. */
  constructor(emit: (node: AnyNode, program: Program) => Code) {
    this.#emit = emit;
  }

  emit(node: AnyNode): Code {
    if (this.#depth >= DEEPEST) return this.fault(`the expression is nested more than ${DEEPEST} levels deep`, node);
    // Expressions run one after another, so they can share variables.
    if (this.#depth++ === 0) this.#count = 0;
    const code = this.#emit(node, this);
    this.#depth--;
    return code;
  }

  /** Returns a stand-in, so that generation goes on and finds the other faults. */
  fault(message: string, { start }: { start: number }): Code {
    this.faults.push({ path: this.path, offset: start, message });
    return 'null';
  }

  /** A name for a value that the generated code closes over. */
  constant(value: unknown): Code {
    const name = this.#constants.get(value) ?? `k${this.#constants.size}`;
    this.#constants.set(value, name);
    return name;
  }

  call(callee: (...values: never[]) => unknown, ...values: Code[]): Code {
    return `${this.constant(callee)}(${values.join(', ')})`;
  }

  variable(): Code {
    const name = this.parameter();
    (this.#innerVariables ?? this.#variables).add(name);
    return name;
  }

  /** A fresh name that the caller declares. */
  parameter(): Code {
    return `${this.#innerVariables ? 'w' : 'v'}${this.#count++}`;
  }

  source(node: AnyNode): string {
    return shorten(this.text.slice(node.start, node.end));
  }

  site(node: AnyNode, ...operands: AnyNode[]): Code {
    const site: Site = { source: this.source(node), operands: operands.map((operand) => this.source(operand)) };
    return this.constant(site);
  }

  /** Declares a function whose refusals become errors at `site`, and returns its name. */
  guarded(parameters: Code[], body: Code, site: Code): Code {
    const name = `f${this.#declarations.length}`;
    this.#declarations.push(`const ${name} = (${parameters.join(', ')}) => { ${this.#guard(body, site)} };`);
    return name;
  }

  /** An arrow function. Its variables are its own, since captured ones would live on the heap. */
  arrow(build: () => { parameters: Code[]; body: Code }): Code {
    const [locals, outer] = [this.locals, this.#innerVariables];
    const variables = new Set<Code>();
    this.#innerVariables = variables;
    const { parameters, body } = build();
    [this.locals, this.#innerVariables] = [locals, outer];
    this.#variables.add('steps = 0');
    const spend = `if (++steps > ${MOST_STEPS}) ${this.call(refuseSteps)};`;
    return `((${parameters.join(', ')}) => { ${declare(variables)} ${spend} return ${body}; })`;
  }

  /** Inside a loop, counts the size of what `code` builds against the budget of steps. */
  weighed(code: Code): Code {
    if (!this.#innerVariables) return code;
    const result = this.variable();
    return `(${result} = ${code}, steps += ${this.call(weight, result)}, ${result})`;
  }

  link(body: Code, source: string): Compiled['evaluate'] {
    const guarded = this.#guard(body, this.constant({ source: shorten(source), operands: [] } satisfies Site));
    const lines = [
      '"use strict";',
      ...[...this.#constants.values()].map((name, index) => `const ${name} = constants[${index}];`),
      ...this.#declarations,
      `return function evaluate(scope, row) { ${declare(this.#variables)} ${guarded} };`,
    ];
    return new Function('constants', lines.join('\n'))([...this.#constants.keys()]);
  }

  #guard(body: Code, site: Code): Code {
    return `try { return ${body}; } catch (error) { throw ${this.call(explain, 'error', site)}; }`;
  }
}

function declare(variables: Set<Code>): Code {
  return variables.size > 0 ? `let ${[...variables].join(', ')};` : '';
}

function shorten(source: string): string {
  const line = source.slice(0, LONGEST_QUOTE * 10).replace(/\s+/g, ' ');
  return line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE - 1)}…` : line;
}
