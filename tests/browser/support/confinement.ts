import { expect, type App } from './app.ts';
import { listen } from './static-server.ts';

/** Has a cell and a task try a second local server and the page's storage, and expects every way to be closed. */
export async function expectCellsConfined(app: App, setUp = ''): Promise<void> {
  const requests: string[] = [];
  const other = await listen((request, response) => {
    requests.push(request.url!);
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*', 'Content-Type': 'text/javascript' }).end();
  });
  try {
    await app.openCells(
      `${setUp}const url = '${other.url}';
const ways = [
  () => fetch(url + 'fetch'),
  () => (0, eval)('import("' + url + 'import")'),
  () => new Promise((onopen, onerror) => Object.assign(new WebSocket(url.replace('http', 'ws')), { onopen, onerror })),
  () => globalThis.importScripts(url + 'script'),
  () => globalThis.caches.keys(),
  () => globalThis.indexedDB.databases(),
];
(await Promise.allSettled(ways.map(async (way) => way()))).map(({ status }) => status).join()`,
      `await sc.parallelize([url], 1).map((target) => {
  const request = new XMLHttpRequest();
  request.open('GET', target + 'task', false);
  try { request.send(); return 'reached'; } catch { return 'refused ' + typeof globalThis.caches; }
}).first()`,
    );
    await app.runAll();
    await expect(app.output(1)).toContainText(Array(6).fill('rejected').join());
    await expect(app.output(2)).toContainText('refused undefined');
    // The page may connect, which shows that the server was there to be reached.
    await app.page.evaluate((url) => fetch(`${url}page`).then(() => {}), other.url);
    expect(requests).toEqual(['/page']);
  } finally {
    await other.stop();
  }
}
