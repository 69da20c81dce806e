import { execFileSync } from 'node:child_process';
import { code, fenced, link, table } from './markdown.js';

const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()).replace(/(?<!\.)$/, '.');

/** Code spans keep Markdown from reading `<name>` as a tag. */
const prose = (text) => sentence(text.replace(/[\w/.-]*<[^\s,;]*>[\w/.]*/g, code));

/** What `--help` prints: a usage line, a description, then lists under titles such as `Options:`. */
function readHelp(command, words) {
  const help = execFileSync(process.execPath, [command, ...words, '--help'], { encoding: 'utf8' });
  const [usage, description, ...lists] = help.trim().split('\n\n');
  const entries = (title) => {
    const list = lists.find((text) => text.startsWith(`${title}:\n`)) ?? '';
    const lines = list.replace(/\n {3,}/g, '  ').split('\n');
    return lines
      .slice(1)
      .map((line) => line.trim().split(/ {2,}/))
      .map(([term, ...meaning]) => [term, meaning.join(' ')])
      .filter(([term]) => !/^(?:-h, --help|help\b)/.test(term));
  };
  return {
    name: words.join(' '),
    usage: usage.replace('Usage: ', ''),
    description: prose(description.replaceAll('\n', ' ')),
    terms: [...entries('Arguments'), ...entries('Options')].map(([term, meaning]) => [code(term), prose(meaning)]),
    commands: entries('Commands').map(([term]) => readHelp(command, [...words, term.split(/[ |]/)[0]])),
  };
}

const below = ({ commands }) => commands.flatMap((command) => [command, ...below(command)]);

export function commandsPage(command) {
  const program = readHelp(command, []);
  return [
    '# Commands',
    fenced('text', program.usage),
    table(
      ['Command', 'What it does'],
      below(program).map(({ name, description }) => [link(code(name), name), description]),
    ),
    'Every command takes these options.',
    table(['Option', 'Meaning'], program.terms),
    below(program).map(({ name, usage, description, terms }) => [
      `## ${code(name)}`,
      description,
      fenced('text', usage),
      table(['Argument or option', 'Meaning'], terms),
    ]),
  ];
}
