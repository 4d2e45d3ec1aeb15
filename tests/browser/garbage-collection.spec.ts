import { App, expect, test as base } from './support/app.ts';
import { serveApp } from './support/static-server.ts';

const test = base.extend({
  launchOptions: ({ launchOptions }, provide) =>
    provide({ ...launchOptions, args: [...launchOptions.args!, '--js-flags=--expose-gc'] }),
});

/** Chromium never answers if the file's handle is collected first. This makes that race certain, and an error. */
const COLLECT_WHILE_OPENING = `{
  const open = FileSystemFileHandle.prototype.createSyncAccessHandle;
  FileSystemFileHandle.prototype.createSyncAccessHandle = function () {
    const [file, opening] = [new WeakRef(this), open.call(this)];
    return gc({ type: 'major', execution: 'async' }).then(() => {
      if (!file.deref()) throw new Error('The handle was collected');
      return opening;
    });
  };
}`;

test('a table is saved although garbage is collected while each of its files opens', async ({ page }) => {
  const server = await serveApp({ setsHeaders: true, workerPrelude: COLLECT_WHILE_OPENING });
  const app = new App(page);
  await app.visit(server.url);
  await app.openCells(`await spark.range(1000).write.saveAsTable('t')
await spark.table('t').count()`);
  await app.runAll();
  await expect(app.output(1)).toHaveText('1000');
  await server.stop();
});
