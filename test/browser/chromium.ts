import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? paths.find(existsSync);
  if (!found) throw new Error('put chromium on the PATH, or set CHROMIUM to its path');
  return found;
}

/** Starts one browser for a file's tests. Gives the function that opens a page, and notes what the page does. */
export function useChromium() {
  let browser: import('playwright-core').Browser;
  beforeAll(async () => {
    const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
    browser = await chromium.launch({ executablePath: findChromium(), args });
  });
  afterAll(() => browser?.close());

  return async (url) => {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    page.setDefaultTimeout(15_000);
    const [responses, faults] = [[], []];
    page.on('response', (response) => responses.push(response));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    await page.goto(url);
    return { page, responses, faults };
  };
}
