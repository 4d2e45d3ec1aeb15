import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  Binary,
  BSONRegExp,
  Code,
  DBRef,
  Decimal128,
  MaxKey,
  MinKey,
  MongoClient,
  ObjectId,
  Timestamp,
  UUID,
} from 'mongodb';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { DocumentBackend } from '../../src/io/documents/backend.ts';
import { mongoServer } from '../../src/io/documents/mongo-server.ts';
import { documentStoreSuite } from '../api/db/suite.ts';
import { startCell } from '../support/cli.ts';
import { startSpark } from '../support/spark.ts';
import { compareWithServer, operatorsMissingFrom } from './mongodb/comparison.ts';

/** Set `MONGO_SEEDS` for a longer comparison. */
const SEEDS = Number(process.env.MONGO_SEEDS ?? 40);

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

  test(
    'the embedded store answers seeded random operations as it does, with every operator',
    async () => {
      const host = mongoServer(`mongodb://me:p%40ssphrase@${address}/compared?authSource=admin`) as {
        server: DocumentBackend;
        close(): Promise<void>;
      };
      onTestFinished(() => host.close());
      const comparisons = [];
      for (let seed = 1; seed <= SEEDS; seed++) comparisons.push(await compareWithServer(host.server, seed));
      expect(comparisons.flatMap(({ differences }) => differences).join('\n')).toBe('');
      const answered = comparisons.flatMap((comparison) => comparison.answered);
      expect(comparisons.flatMap(({ unsupported }) => unsupported).length).toBeLessThan(answered.length / 100);
      expect(operatorsMissingFrom(answered)).toEqual(['$currentDate', '$function', '$rand', '$where']);
    },
    SEEDS * 20_000,
  );

  test("BSON's other types keep their bytes when they are read and written back", async () => {
    const client = new MongoClient(`mongodb://me:p%40ssphrase@${address}`);
    onTestFinished(() => client.close());
    const raw = (name: string) => client.db('kindling').collection<{ _id: UUID }>(name);
    const $uuid = '00112233-4455-4677-8899-aabbccddeeff';
    const original = {
      _id: new UUID($uuid),
      price: new Decimal128('19.90'),
      others: [new ObjectId(), new Timestamp({ t: 1, i: 2 }), new MinKey(), new MaxKey(), new Code('f()'), 5n],
      bytes: [new Binary(Uint8Array.of(1)), new Binary(Uint8Array.of(1), 128), new Binary(new Uint8Array(16), 3)],
      patterns: [
        new BSONRegExp('a.b', 'is'),
        new BSONRegExp('a/b'),
        new BSONRegExp('a b', 'x'),
        new BSONRegExp('(?i)a'),
      ],
      reference: new DBRef('films', new ObjectId()),
    };
    await raw('typed').insertOne(original);
    const { spark } = started;
    const read = (await spark.db.collection('typed').findOne({ _id: { $uuid }, price: { $numberDecimal: '19.9' } }))!;
    expect(read).toMatchObject({ _id: { $uuid }, price: { $numberDecimal: '19.90' } });
    await spark.db.collection('copied').insertOne(read);
    await spark.db.collection('framed').insertMany(await spark.createDataFrame([read]).collect());
    const bytesIn = async (name: string) =>
      Buffer.from((await raw(name).findOne({}, { raw: true })) as never).toString('hex');
    expect([await bytesIn('copied'), await bytesIn('framed')]).toEqual(Array(2).fill(await bytesIn('typed')));
  });

  test('kindling run takes the URL from the environment', async () => {
    vi.stubEnv('KINDLING_MONGO_URL', `mongodb://me:p%40ssphrase@${address}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await startCell(folder, `await spark.db.collection('env').insertOne({ _id: 1 })`).result()).code).toBe(0);
    expect(await started.spark.db.collection('env').findOne()).toEqual({ _id: 1 });
  });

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
