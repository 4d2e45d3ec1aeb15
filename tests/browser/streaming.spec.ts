import { serveSocket } from '../support/streams.ts';
import { App, expect, test } from './support/app.ts';

test('a WebSocket needs consent, shows its progress, and Stop closes it with its results on disk', async ({
  app,
  page,
}) => {
  let connections = 0;
  const server = await serveSocket((socket) => {
    connections++;
    for (const message of ['"a"', '{oops', '"b"', '"a"']) socket.send(message);
  });
  await app.openCells(
    `spark.readStream.webSocket('${server.url}').map((word) => [word, 1])
      .reduceByKey((a, b) => a + b, { running: true }).saveTo('counts').start()`,
    `JSON.stringify(await spark.db.collection('counts').find().sort({ _id: 1 }).toArray())`,
  );
  await app.runCell(1);
  await expect(page.getByRole('dialog')).toContainText(server.url);
  expect(connections).toBe(0);
  await app.button('Allow').click();
  const line = app.cell(1).getByRole('group', { name: 'Stream' });
  await expect(line).toContainText(/running · 4 rows.*queued.*delay.*1 malformed/);
  await expect(app.output(1)).toContainText('Passed over the malformed event "{oops"');
  await app.button('Stop').click();
  await expect(line).toContainText('stopped');
  await expect.poll(() => server.clients.size).toBe(0);
  server.close();

  await page.reload();
  await app.runCell(2);
  await expect(app.output(2)).toHaveText('[{"_id":"a","value":2},{"_id":"b","value":1}]');
});

for (const api of ['WebSocketStream', 'WebSocket']) {
  test(`a ${api} is reconnected after its server goes away or breaks, until Stop`, async ({ app, page }) => {
    if (api === 'WebSocket') await page.evaluate(() => Reflect.deleteProperty(globalThis, 'WebSocketStream'));
    let connections = 0;
    const server = await serveSocket((socket) => {
      if (++connections === 2) return socket.terminate();
      socket.send('1');
      socket.close(1001);
    });
    await app.openCells(`spark.readStream.webSocket('${server.url}').foreachBatch(() => {}).start()`);
    await app.runCell(1);
    await app.button('Allow').click();
    await expect(app.output(1)).toContainText(
      'after 2 messages (close code 1001). Reconnecting. Events may be missing.',
    );
    await app.button('Stop').click();
    await expect(app.cell(1).getByRole('group', { name: 'Stream' })).toContainText('stopped');
    expect(await page.evaluate(() => 'WebSocketStream' in globalThis)).toBe(api === 'WebSocketStream');
    server.close();
  });
}

test('two tabs that write one document lose no update', async ({ app, context, server }) => {
  const other = new App(await context.newPage());
  await other.visit(server.url);
  const source = `const counters = spark.db.collection('counters')
    const add = (field) => counters.findOneAndUpdate({ _id: 2n ** 60n }, { $inc: { [field]: 1 } }, { upsert: true, returnDocument: 'after' })
    const meet = async (field) => {
      await add(field)
      while (!(await counters.findOne({ [field]: 2 }))) await new Promise((resolve) => setTimeout(resolve, 20))
    }
    await meet('ready')
    for (let i = 0; i < 40; i++) await add('n')
    await meet('done');
    (await counters.findOne()).n`;
  for (const tab of [app, other]) {
    await tab.openCells(source);
    await tab.runCell(1);
  }
  for (const tab of [app, other]) await expect(tab.output(1)).toHaveText('80', { timeout: 30_000 });
});
