const columns = {
  workload: 'Workload',
  millrace: 'Millrace',
  peer: 'Peer',
  ratio: 'Millrace ÷ peer',
  must: 'Must',
  aim: 'Aim',
  reached: 'Reached',
};

export const times = (ratio) => `${ratio.toFixed(2)}x`;
export const milliseconds = (value) => `${Math.round(value)} ms`;
export const failedRow = (workload) => ({ workload, reached: 'not measured: the run failed' });

/** Takes whether each target was met, or undefined where the row has no such target. */
export function verdict(targets) {
  return Object.entries(targets)
    .filter(([, met]) => met !== undefined)
    .map(([target, met]) => `${target}: ${met ? 'yes' : 'no'}`)
    .join(', ');
}

export function renderTable(rows) {
  const keys = Object.keys(columns);
  const lines = [
    Object.values(columns),
    keys.map(() => '---'),
    ...rows.map((row) => keys.map((key) => row[key] ?? '')),
  ];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
