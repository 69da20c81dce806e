import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stopAll } from './processes.js';

/** Lends `work` an empty folder. However it ends, every process is stopped and the folder removed. */
export async function withScratch(work) {
  const scratch = mkdtempSync(join(tmpdir(), 'millrace-bench-'));
  const remove = () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  process.once('exit', remove);
  try {
    return await work(scratch);
  } finally {
    await stopAll();
    process.off('exit', remove);
    remove();
  }
}
