import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { serveApp } from '../../src/cli/commands/serve.ts';

const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
const app = join(folder, 'app');
mkdirSync(app);
writeFileSync(join(app, 'index.html'), 'page');
writeFileSync(join(app, 'kernel.js'), 'script');
writeFileSync(join(folder, 'app-secret.txt'), 'secret');
const server = await serveApp(app, 0);
const { address, port } = server.address() as AddressInfo;
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

/** Unlike `fetch`, this sends the path and the Host header as they are given. */
async function get(path: string, options: RequestOptions = {}) {
  const [response]: IncomingMessage[] = await once(
    request({ host: address, port, path, ...options }).end(),
    'response',
  );
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test('serves the page isolated, on loopback, and lets only workers evaluate code', async () => {
  const [page, worker] = [await get('/?x=1'), await get('/kernel.js')];
  expect(address).toBe('127.0.0.1');
  expect(page).toMatchObject({
    body: 'page',
    headers: { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' },
  });
  expect(page.headers['content-security-policy']).toContain("script-src 'self';");
  expect(worker.headers['content-security-policy']).toContain("'unsafe-eval' blob:; connect-src 'self';");
  expect(worker.headers['content-type']).toBe('text/javascript');
});

test.each([
  '/../app-secret.txt',
  '/%2e%2e/app-secret.txt',
  '/..%2fapp-secret.txt',
  '/..\\app-secret.txt',
  '/%00',
  '/%',
])('%s leads nowhere', async (path) => expect((await get(path)).status).toBe(404));

test('answers only to its own names, and only to reads', async () => {
  expect((await get('/', { headers: { host: `localhost:${port}` } })).status).toBe(200);
  expect((await get('/', { headers: { host: `localhost.example:${port}` } })).status).toBe(403);
  expect((await get('/', { method: 'PUT' })).status).toBe(405);
});

test('survives a malformed range', async () => {
  expect((await get('/kernel.js', { headers: { range: 'bytes=5-2' } })).body).toBe('script');
});

test('says what to do when the port is taken or the app is not built', async () => {
  await expect(serveApp(app, port)).rejects.toThrow(/is in use.*--port/);
  await expect(serveApp(folder, 0)).rejects.toThrow('npm run build');
});
