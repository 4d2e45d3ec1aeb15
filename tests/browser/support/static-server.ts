import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { ISOLATION_HEADERS, securityHeaders } from '../../../src/notebook/trust/policies.ts';

export interface LocalServer {
  url: string;
  stop(): Promise<void>;
}

const SUB_PATH = '/some/sub-path';

export async function listen(handler: RequestListener): Promise<LocalServer> {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

/** Serves the production build as the plainest host would: from a sub-path, and by default with no security headers. `replace` sees each request, and may answer it. */
export async function serveApp({
  folder = 'dist/app',
  setsHeaders = false,
  isolates = false,
  workerPrelude = '',
  replace = (_path: string): string | Buffer | undefined => undefined,
} = {}): Promise<LocalServer> {
  const files = sirv(folder, { dev: true });
  const server = await listen((request, response) => {
    if (!request.url?.startsWith(`${SUB_PATH}/`)) return void response.writeHead(404).end();
    request.url = request.url.slice(SUB_PATH.length);
    if (setsHeaders) response.setHeaders(new Headers(securityHeaders(request.url.split('?')[0])));
    if (isolates) response.setHeaders(new Headers(ISOLATION_HEADERS));
    const replacement = replace(request.url);
    if (replacement) return void response.end(replacement);
    if (!workerPrelude || !request.url.startsWith('/worker.js')) return files(request, response);
    response
      .setHeader('Content-Type', 'text/javascript')
      .end(workerPrelude + readFileSync(`${folder}/worker.js`, 'utf8'));
  });
  return { ...server, url: new URL(`${SUB_PATH}/`, server.url).href };
}
