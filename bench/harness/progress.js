export function progress(line) {
  process.stderr.write(`${line}\n`);
}
