// Usage: node browser.js CHROMIUM FOLDER. Serves the folder, and prints the result that its page shows.

import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { chromium } from 'playwright-core';

const [executablePath, folder] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  const name = basename(request.url ?? '');
  const body = await readFile(join(folder, name)).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { 'Content-Type': name.endsWith('.js') ? 'text/javascript' : 'text/html' });
  response.end(body);
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

const browser = await chromium.launch({ executablePath, args: ['--enable-unsafe-webgpu', '--disable-quic'] });
try {
  const page = await browser.newPage();
  page.on('console', (message) => console.error(message.text()));
  page.on('pageerror', (error) => console.error(error));
  await page.goto(`http://127.0.0.1:${port}/index.html`);
  console.log(await page.locator('#result', { hasNotText: 'Running' }).textContent({ timeout: 300_000 }));
} finally {
  await browser.close();
  server.close();
}
