export const code = (text) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);

export const codes = (texts) => texts.map(code).join(', ');

export const fenced = (language, text) => `\`\`\`${language}\n${text.replace(/^\n+|\s+$/g, '')}\n\`\`\``;

/** A link to the heading of this page that reads `heading`. */
export const link = (text, heading) =>
  `[${text}](#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')})`;

/** A column that is empty throughout is left out, and so is a table without rows. */
export function table(titles, rows) {
  if (rows.length === 0) return '';
  const line = (cells) => {
    const kept = titles.flatMap((_, index) => (rows.some((row) => row[index]) ? (cells[index] ?? '') : []));
    return `| ${kept.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;
  };
  return [titles, titles.map(() => '---'), ...rows].map(line).join('\n');
}
