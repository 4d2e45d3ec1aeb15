import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { EmbeddedStore } from '../../src/io/documents/embedded/embedded-store.ts';
import { fileLog } from '../../src/io/documents/file-log.ts';
import { withoutSecrets } from '../../src/io/documents/mongo-server.ts';
import { startCell, startCli } from '../support/cli.ts';
import { serveSocket } from '../support/streams.ts';

const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('at the end of a notebook a replay is finished, and an endless stream is drained and stopped', async () => {
  const source = `const relay = spark.readStream.push()
    relay.saveTo('relayed').start()
    spark.readStream.replay(spark.range(30), { rowsPerSecond: 200 }).map(({ id }) => ({ _id: id }))
      .foreachBatch(async (batch) => relay.pushAll(await batch.collect())).start()`;
  const { stderr, code } = await startCell(folder, source, '--data-dir', 'kept').result();
  expect(stderr.match(/its stream is stopped/g)).toHaveLength(1);
  expect(code).toBe(0);
  expect(await new EmbeddedStore(fileLog(join(folder, 'kept/db'))).count('relayed', {})).toBe(30);
});

test('a WebSocket that goes away is reconnected, with a notice, and the state carries over', async () => {
  const codes = [1001, 1000];
  const server = await serveSocket((socket) => {
    socket.send('5');
    socket.close(codes.shift());
  });
  onTestFinished(() => server.close());
  const source = `let sum
    await spark.readStream.webSocket('${server.url}').map((n) => ['sum', n]).reduceByKey((a, b) => a + b, { running: true })
      .foreachBatch(async (batch) => ([[, sum]] = await batch.collect())).start({ interval: 20 }).awaitTermination()
    sum`;
  const { stdout, stderr, code } = await startCell(folder, source).result();
  expect(stderr).toContain('was lost after 1 message (close code 1001). Reconnecting. Events may be missing.');
  expect([stdout.trim().split('\n').at(-1), code]).toEqual(['10', 0]);
});

test('Ctrl-C ends a stream in good order, with its results on disk', async () => {
  const source = `await spark.readStream.replay(spark.range(1e6), { rowsPerSecond: 100 }).map(({ id }) => ({ _id: id }))
    .saveTo('early').foreachBatch(() => console.log('saved')).start().awaitTermination()`;
  const { child, result } = startCell(folder, source);
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  expect((await result()).code).toBe(130);
  expect(await new EmbeddedStore(fileLog(join(folder, 'kindling-data/db'))).count('early', { _id: 0 })).toBe(1);
});

test('a stream that fails with nothing waiting for it fails the run', async () => {
  const source = `spark.readStream.replay(spark.range(3)).foreachBatch(() => { throw new Error('full') }).start()`;
  const { stderr, code } = await startCell(folder, source).result();
  expect(stderr).toMatch(/Cell 1 failed at line 1.*full/s);
  expect(code).toBe(1);
});

test('a MongoDB URL in the environment is used, and no cell or child process inherits it', async () => {
  vi.stubEnv('KINDLING_MONGO_URL', 'mongodb://me:hunter/two@three@127.0.0.1/db');
  onTestFinished(() => void vi.unstubAllEnvs());
  const source = `const { execFileSync } = process.getBuiltinModule('node:child_process')
    console.log(process.env.KINDLING_MONGO_URL, String(execFileSync(process.execPath, ['-p', 'process.env.KINDLING_MONGO_URL'])))
    await spark.db.collection('c').findOne()`;
  const { stdout, stderr } = await startCell(folder, source).result();
  expect(stdout).toContain('undefined undefined');
  expect(stderr).toContain('the URL is not valid');
  expect(stderr).not.toMatch(/hunter|three/);
});

test("a MongoDB URL's password is not printed, even if the URL is malformed or misplaced", async () => {
  const url = 'mongodb://me:hunter/two@three@127.0.0.1/db';
  const malformed = await startCell(folder, `await spark.db.collection('c').findOne()`, '--mongo-url', url).result();
  const misplaced = await startCli(folder, ['run', 'book.md', url]).result();
  expect([malformed.stderr, misplaced.stderr]).toEqual([
    expect.stringContaining('not valid'),
    expect.stringContaining('does not expect'),
  ]);
  expect(JSON.stringify([malformed, misplaced])).not.toMatch(/hunter|two|three/);
  expect(withoutSecrets('ENOTFOUND p@ss, key', 'mongodb://me:p%40ss@host/?tlsCertificateKeyFilePassword=key')).toBe(
    'ENOTFOUND ***, ***',
  );
});
