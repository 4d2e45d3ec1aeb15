import sirv from 'sirv';
import { listen, type LocalServer } from '../../browser/support/static-server.ts';

/** A name that browsers do not trust as they trust 127.0.0.1, and that only the proxy knows. */
export const PLAIN_HTTP_URL = 'http://classroom.test/';

/** As GitHub Pages serves every file. */
const PAGES_HEADERS = { 'Access-Control-Allow-Origin': '*', 'Cache-Control': 'max-age=600' };

/** The browsers' only way to any host but 127.0.0.1. It serves the app under one name, and forwards nothing. */
export function serveAsProxy(folder: string): Promise<LocalServer> {
  const files = sirv(folder, { dev: true });
  return listen((request, response) => {
    if (!request.url?.startsWith(PLAIN_HTTP_URL)) return void response.writeHead(403).end();
    request.url = request.url.slice(PLAIN_HTTP_URL.length - 1);
    files(request, response);
  });
}

/** A lecturer's site. `files` may be changed while it runs. */
export function publish(files: Record<string, string>): Promise<LocalServer> {
  return listen(({ url = '' }, response) =>
    response.writeHead(url in files ? 200 : 404, PAGES_HEADERS).end(files[url]),
  );
}
