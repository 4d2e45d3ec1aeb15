import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { mongoServer } from '../../src/io/documents/mongo-server.ts';
import { documentStoreSuite } from '../api/db/suite.ts';
import { startCell } from '../support/cli.ts';
import { startSpark } from '../support/spark.ts';

/** The command that runs mongod, which on Arm starts with an emulator. `.ci/run` sets it. */
const MONGOD = process.env.MONGOD?.split(' ');

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

describe.skipIf(!MONGOD)('a real MongoDB (skipped unless MONGOD is the command that runs mongod)', () => {
  let folder: string;
  let address: string;
  let started: ReturnType<typeof startSpark>;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
    const port = await freePort();
    address = `127.0.0.1:${port}`;
    const flags = ['--bind_ip', '127.0.0.1', '--port', String(port), '--dbpath', folder, '--nounixsocket', '--auth'];
    const mongod = spawn(MONGOD![0], [...MONGOD!.slice(1), ...flags], { stdio: 'ignore' });
    const exited = once(mongod, 'exit');
    const stop = async () => {
      mongod.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true });
    };
    const admin = new MongoClient(`mongodb://${address}`, { serverSelectionTimeoutMS: 100_000 });
    await admin
      .db('admin')
      .command({ createUser: 'me', pwd: 'p@ssphrase', roles: ['root'] })
      .catch((error) => stop().then(() => Promise.reject(error)))
      .finally(() => admin.close());
    started = startSpark({ documents: mongoServer(`mongodb://me:p%40ssphrase@${address}`) });
    return stop;
  }, 120_000);
  afterAll(() => started.stop());

  documentStoreSuite(() => started.spark);

  test('kindling run serves lists from it, and prints no password', async () => {
    const source = `const similarities = spark.createDataFrame([{ item: 1, other: 2, similarity: 0.75 }])
      await spark.readStream.replay(spark.createDataFrame([{ user: 1, item: 1, rating: 4 }]))
        .recommend(RealtimeRecommender.from({ similarities }), { into: 'recs' }).start().awaitTermination()`;
    const right = await startCell(folder, source, '--mongo-url', `mongodb://me:p%40ssphrase@${address}`).result();
    expect(right.code).toBe(0);
    expect(await started.spark.db.collection('recs').findOne({ _id: 1 })).toEqual({
      _id: 1,
      recommendations: [{ item: 2, score: 3 }],
    });
    expect(existsSync(join(folder, 'kindling-data/db'))).toBe(false);
    const wrong = await startCell(folder, source, '--mongo-url', `mongodb://me:wrongphrase@${address}`).result();
    expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('Authentication failed') });
    expect(JSON.stringify([right, wrong])).not.toContain('phrase');
  });
});
