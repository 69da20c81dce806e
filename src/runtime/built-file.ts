import { fileURLToPath } from 'node:url';

/** The path of one of the build's other entry points. Tests run this file from its source, beside a build. */
export function builtFile(name: 'engine' | 'store-worker' | 'script-process'): string {
  const folder = import.meta.url.endsWith('.ts') ? '../../dist/' : './';
  return fileURLToPath(new URL(`${folder}${name}.js`, import.meta.url));
}
