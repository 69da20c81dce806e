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
export const perSecond = (rate) => `${Math.round(rate).toLocaleString('en-US')}/s`;
export const milliseconds = (value) => `${Math.round(value)} ms`;
export const failedRow = (workload) => ({ workload, reached: 'not measured: the run failed' });

/** Takes whether each target was met, or undefined where the row has no such target. */
export function verdict(targets) {
  return Object.entries(targets)
    .filter(([, met]) => met !== undefined)
    .map(([target, met]) => `${target}: ${met ? 'yes' : 'no'}`)
    .join(', ');
}

/** The targets are multiples of the peer's rate. */
export function rateRow(ourRate, peer, peerRate, { must, aim }) {
  const ratio = ourRate / peerRate;
  return {
    millrace: perSecond(ourRate),
    peer: `${peer}: ${perSecond(peerRate)}`,
    ratio: times(ratio),
    must: must && `≥ ${must}x`,
    aim: aim && `≥ ${aim}x`,
    reached: verdict({ must: must && ratio >= must, aim: aim && ratio >= aim }),
  };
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
