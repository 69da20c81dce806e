#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { Failure, type Globals } from './command.ts';

type Action<Arguments extends unknown[], Options> = (options: Options & Globals, ...rest: Arguments) => unknown;

/** Each command loads only what it needs. */
function lazily<Arguments extends unknown[], Options>(load: () => Promise<Action<Arguments, Options>>) {
  return async function (this: Command): Promise<void> {
    // Commander has parsed them by the definition that stands beside this call.
    await (await load())(this.optsWithGlobals<Options & Globals>(), ...(this.processedArgs as Arguments));
  };
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Expected a number from 0 to 65535.');
  return Number(text);
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function assignment(text: string, earlier?: string[]): string[] {
  if (!/^[^=]+=/.test(text)) throw new InvalidArgumentError('Expected name=value.');
  return collect(text, earlier);
}

const program = new Command('millrace')
  .description(manifest.description)
  .version(manifest.version)
  .option('-C, --directory <dir>', 'the project', '.')
  .addOption(new Option('--env <name>', 'the environment of flow.config.yaml to use').env('MILLRACE_ENV'))
  .option('--json', 'print results for programs')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

program
  .command('serve')
  .description('run the project, and follow its changes')
  .option('--port <number>', 'the port to listen on', port)
  .option('--host <address>', 'the address to listen on')
  .action(lazily(async () => (await import('./serve.ts')).serve));

program
  .command('check')
  .description('report every problem, without running anything')
  .addOption(new Option('--format <format>', 'how to print them').choices(['text', 'json', 'github']))
  .action(lazily(async () => (await import('./check.ts')).check));

program
  .command('run')
  .description('run a workspace once, and print its result')
  .argument('<workspace>', 'as <repository>/<name>')
  .option('-p, --param <name=value>', 'a parameter; repeat for more', assignment)
  .option('--input <file>', 'a file of input records, or - for JSON on standard input')
  .option('--inspect <step>', 'run only up to this step (an id, kind or number, and .port), and print what leaves it')
  .action(lazily(async () => (await import('./run.ts')).run));

program
  .command('status')
  .description('list the APIs, their endpoints with their status, and the unused workspaces')
  .option('--title <text>', 'only APIs whose title holds this')
  .option('--namespace <text>', 'only APIs whose namespace holds this')
  .option('--owner <text>', 'only APIs whose owner holds this')
  .action(lazily(async () => (await import('./status.ts')).status));

program
  .command('generate')
  .description("write a starter workspace for an endpoint and assign it, or update its workspace's parameters")
  .argument('<namespace>', 'the API')
  .argument('<endpoint>', 'such as "GET /items/{code}"')
  .option('--name <repository/name>', 'the workspace to write, or an existing one to assign')
  .action(lazily(async () => (await import('./generate.ts')).generate));

program
  .command('import')
  .description('write apis/<namespace>.yaml from an OpenAPI 3 or Swagger 2 document')
  .argument('<spec>', 'a JSON or YAML file')
  .requiredOption('--namespace <name>', 'the namespace to serve it under')
  .option('--examples', "answer with the document's examples, as manual responses")
  .option('--force', 'replace the file if it exists')
  .action(lazily(async () => (await import('./import.ts')).importSpec));

program
  .command('export')
  .description("print an API's OpenAPI 3.1 document")
  .argument('<namespace>', 'the API')
  .action(lazily(async () => (await import('./export.ts')).exportSpec));

program
  .command('types')
  .description("print TypeScript types for the APIs' schemas")
  .argument('[namespace]', 'only those of one API')
  .action(lazily(async () => (await import('./types.ts')).types));

program
  .command('jobs')
  .description('list jobs, newest first')
  .option('--status <status>', 'only those with this status; repeat for more', collect)
  .option('--workspace <repository/name>', 'only those of this workspace')
  .option('--queue <name>', 'only those of this queue')
  .option('--limit <count>', 'how many to list')
  .option('--url <url>', 'ask this server, with the token in MILLRACE_TOKEN')
  .action(lazily(async () => (await import('./jobs.ts')).jobs));

program
  .command('logs')
  .description("print a job's log, or that of APIs")
  .argument('[job]', "the job's id")
  .option('--api <namespace>', 'the log of this API; repeat for more', collect)
  .option('-f, --follow', 'keep printing lines as they come')
  .option('--url <url>', 'ask this server, with the token in MILLRACE_TOKEN')
  .action(lazily(async () => (await import('./logs.ts')).logs));

program
  .command('token')
  .description('make a token and its hash, or hash a password')
  .option('--password', 'hash the password that is typed, or given on standard input')
  .action(lazily(async () => (await import('./token.ts')).token));

program
  .command('schema')
  .description('print the JSON Schemas of the YAML files, for editors')
  .argument('[kind]', 'only that of one kind of file: config, api, workspace or automation')
  .option('--out <dir>', 'write them into this folder instead, one file each')
  .action(lazily(async () => (await import('./schema.ts')).schema));

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof Failure) {
    process.stderr.write(`${error.report}\n`);
    process.exitCode = error.exitCode;
  } else throw error;
}
