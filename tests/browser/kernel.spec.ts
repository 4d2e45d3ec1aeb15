import { expect, test } from './support/app.ts';

/** Looks at every property of the worker's globals and of all their prototypes, under whatever name. */
const FIND_WAYS_OUT = `function waysOut() {
  const forbidden = /^(Worker|SharedWorker|BroadcastChannel|CacheStorage|IDBFactory|StorageManager|StorageBucketManager|LockManager|ServiceWorkerContainer)$/;
  const found = [];
  for (const root of [globalThis, navigator]) {
    for (let holder = root; holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
      for (const name of Object.getOwnPropertyNames(holder)) {
        const { value, get } = Object.getOwnPropertyDescriptor(holder, name);
        const reached = get ? get.call(root) : value;
        const isMaker = typeof reached === 'function' && /Worker$|^BroadcastChannel$|FileSystem(Sync)?(URL)?$/.test(reached.name);
        if (isMaker || forbidden.test(reached?.constructor?.name)) found.push(name);
      }
    }
  }
  return 'found [' + found + '] in ' + globalThis.name;
}`;

test('cells and tasks find no storage and no way to start a worker, and local mode still has executors', async ({
  app,
}) => {
  const inTask = 'await sc.parallelize([1], 1).map(waysOut).first()';
  await app.openCells(
    `${FIND_WAYS_OUT}\nwaysOut()`,
    inTask,
    `await spark.configure({ mode: 'local', executors: 2 });\n${inTask}`,
    '(await spark.cluster.executors()).filter(({ alive }) => alive).length',
    // The search must be able to find something.
    'globalThis.planted = class Worker {};\nwaysOut()',
  );
  await app.runAll();
  await expect(app.output(1)).toHaveText('found [] in kernel');
  await expect(app.output(2)).toHaveText('found [] in executor');
  await expect(app.output(3)).toHaveText('found [] in executor');
  await expect(app.output(4)).toHaveText('2');
  await expect(app.output(5)).toHaveText('found [planted] in kernel');
});

test("the API's checks and class names survive the minified build", async ({ app }) => {
  await app.openCells(
    "const df = spark.range(3);\nconsole.log('of', df, Array.from(['id', 'id'], F.round).join())",
    'df.limit(1, 2)',
  );
  await app.runAll();
  await expect(app.output(1)).toHaveText('of DataFrame {} round(id, 0),round(id, 0)');
  await expect(app.output(2)).toContainText('limit takes at most 1 argument');
});

test('a kernel that ends or is stuck is replaced, with its executors in local mode', async ({ app, page }) => {
  await app.openCells(
    "await spark.configure({ mode: 'local' });\nconst kept = 6;",
    'close();\nawait new Promise(() => {})',
    "console.log('matching', kept);\n/(a+)+$/.test('a'.repeat(60) + 'b')",
    'kept * (await sc.parallelize([3, 4]).sum())',
  );
  await app.runAll();
  await expect(app.output(2)).toContainText('The kernel was restarted because its thread ended');

  await app.runCell(3);
  await expect(app.output(3)).toContainText('matching 6');
  await app.button('Stop').click();
  await expect(page.getByText(/did not answer Stop. That lost the variable kept/)).toBeVisible();

  await app.runCell(4);
  await expect(app.output(4)).toHaveText('42');
});
