import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Reply } from '../call.ts';
import { pageScript } from './page-script.ts';
import { pageStyle } from './page-style.ts';

export interface Asset {
  /** From `/docs/`. It holds a hash of the content, so a browser may keep it for good. No namespace starts so. */
  path: string;
  reply: Reply;
}

export interface Assets {
  styles: Asset[];
  scripts: Asset[];
}

function asset(name: string, body: Buffer): Asset {
  const hash = createHash('sha256').update(body).digest('hex').slice(0, 12);
  const headers = {
    'content-type': `text/${name.endsWith('.css') ? 'css' : 'javascript'}; charset=utf-8`,
    'cache-control': 'public, max-age=31536000, immutable',
    'x-content-type-options': 'nosniff',
  };
  return { path: `_assets/${hash}-${name}`, reply: { status: 200, headers, body } };
}

async function packaged(name: string): Promise<Asset> {
  return asset(name, await readFile(createRequire(import.meta.url).resolve(`swagger-ui-dist/${name}`)));
}

let loaded: Assets | undefined;

export async function loadAssets(): Promise<Assets> {
  loaded ??= {
    styles: [await packaged('swagger-ui.css'), asset('page.css', Buffer.from(pageStyle))],
    scripts: [await packaged('swagger-ui-bundle.js'), asset('page.js', Buffer.from(pageScript))],
  };
  return loaded;
}
