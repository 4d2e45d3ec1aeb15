import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startSpark, useSpark } from '../../support/spark.ts';
import { gather, serveSocket } from '../../support/streams.ts';

const { spark, manager, notices } = useSpark();
const upTo = (length: number) => Array.from({ length }, (_, i) => i);

function pushed<T>(events: T[]) {
  const stream = spark.readStream.push<T>();
  void stream.push(...events);
  stream.end();
  return stream;
}

describe('steps', () => {
  const pairs = () =>
    pushed(['a b a', 'b c', 'a', ''])
      .flatMap((line) => line.split(' '))
      .filter(Boolean)
      .map((word) => [word, 1]);

  test('count words in each batch, or since the start', async () => {
    const each = gather(
      pairs().reduceByKey((a, b) => a + b),
      { maxBatchRows: 2 },
    );
    expect(await each.query.awaitTermination()).toEqual({ batches: 2, rows: 4, malformed: 0 });
    expect(each.batches.map(Object.fromEntries)).toEqual([{ a: 2, b: 2, c: 1 }, { a: 1 }]);
    const running = gather(
      pairs().reduceByKey((a, b) => a + b, { running: true }),
      { maxBatchRows: 1 },
    );
    expect(Object.fromEntries(await running.all())).toEqual({ a: 3, b: 2, c: 1 });
    expect(
      (await spark.jobs())
        .findLast(({ name }) => name === 'microBatch')!
        .stages.slice(-2)
        .map(({ name }) => name),
    ).toEqual(['Receive → flatMap → filter → map', 'reduceByKey']);
  });

  test('a state can be forgotten, and keys compare by value', async () => {
    const events = pushed([1, 2, 0, 4].map((n) => [[1, 'x'], n] as [unknown, number]));
    const sums = events.updateStateByKey<number>(([n], sum = 0) => (n === 0 ? undefined : sum + n));
    expect((await gather(sums, { maxBatchRows: 1 }).all()).map(([, sum]) => sum)).toEqual([1, 3, 4]);
  });

  test('malformed events are counted and shown, and the stream goes on', async () => {
    notices.length = 0;
    const parsed = pushed(['["a", 1]', '{oops', ...upTo(9).map(String), '["a", 2]']).map((text) => JSON.parse(text));
    const { query, all } = gather(parsed.reduceByKey((a, b) => a + b));
    expect(await all()).toEqual([['a', 3]]);
    expect(query.totals).toMatchObject({ rows: 12, malformed: 10 });
    expect(notices).toHaveLength(6);
    expect(notices[0]).toMatch(/^Passed over the malformed event "\{oops": .*JSON/);
    expect(notices[5]).toBe('In all, 10 malformed events were passed over.');
    await expect
      .poll(() => manager.log.streams.at(-1))
      .toMatchObject({ status: 'ended', malformed: 10, progress: [{ rows: 12 }] });
  });

  test('an event whose flatMap fails part-way gives no results, before or after a shuffle', async () => {
    function* twice(n: number) {
      yield n;
      if (n === 2) throw new Error('Two');
      yield n;
    }
    const sums = pushed([1, 2, 3])
      .flatMap(twice)
      .map((n) => [n, n])
      .reduceByKey((a, b) => a + b);
    const { query, all } = gather(sums.map(([, sum]) => sum).flatMap(twice), { partitions: 1 });
    expect(await all()).toEqual([6, 6]);
    expect(query.totals).toMatchObject({ rows: 3, malformed: 2 });
  });

  test('a failing reducer or output fails the query', async () => {
    const reduced = pairs().reduceByKey((a) => (a as never as string).trim() as never);
    await expect(gather(reduced).all()).rejects.toThrow('In reduceByKey, on 1 and 1');
    const query = pairs()
      .foreachBatch(() => Promise.reject(new Error('full')))
      .start();
    await expect(query.awaitTermination()).rejects.toThrow('full');
    expect(query.isActive).toBe(false);
    expect(() => pairs().start()).toThrow('no output');
  });

  test("a window's length in Spark's words is refused as a duration", () => {
    expect(() => pushed([]).window('10 seconds' as never)).toThrow(/duration.*"10 seconds"/);
  });

  test.each([1, 3, 100])('windows of event time are the same in batches of %i', async (maxBatchRows) => {
    const windows: unknown[] = [];
    const query = pushed([1, 12, 9, 17, 3, 25, 1001])
      .window({ duration: 20, slide: 10, time: (time) => time, lateness: 5 })
      .foreachBatch(async (batch, { window }) => windows.push([window!.start, await batch.collect()]))
      .start({ maxBatchRows });
    expect((await query.awaitTermination()).malformed).toBe(1);
    expect(windows).toEqual([
      [-10, [1, 9]],
      [0, [1, 9, 12, 17]],
      [10, [12, 17, 25]],
      [20, [25]],
      [990, [1001]],
      [1000, [1001]],
    ]);
  });

  test('a window of arrival time closes while nothing arrives', async () => {
    const words = spark.readStream.push<string>();
    const { query, batches } = gather(
      words
        .flatMap((line) => line.split(' '))
        .map((word) => [word, 1])
        .window(100)
        .reduceByKey((a, b) => a + b),
      { interval: 5 },
    );
    await words.push('a a');
    await vi.waitFor(() => expect(batches).toEqual([[['a', 2]]]), 20_000);
    await query.stop();
  });
});

describe('sources', () => {
  test('a replay goes by time, keeps the order of ties, and is never early', async () => {
    const rows = upTo(60).map((id) => ({ id, timestamp: (id * 7) % 5 }));
    const replay = (options = {}) =>
      gather(spark.readStream.replay(spark.createDataFrame(rows), options), { interval: 5 });
    const timed = replay({ rowsPerSecond: 300, receivers: 3 });
    const start = Date.now();
    expect(await timed.all()).toEqual(rows.toSorted((a, b) => a.timestamp - b.timestamp));
    expect(Date.now() - start).toBeGreaterThan(190);
    expect(await replay({ timestampCol: null }).all()).toEqual(rows);
    await expect(replay({ timestampCol: 'timestmp' }).all()).rejects.toThrow('timestamp');
  });

  test('push holds its caller back, copies events, and loses none at a stop', async () => {
    const events = spark.readStream.push<{ n: number }>({ capacity: 10 });
    const { query, all } = gather(events, { maxBatchRows: 4 });
    const event = { n: 0 };
    for (; event.n < 50; event.n++) await events.push(event);
    expect(() => gather(events)).toThrow('already have a running query');
    await query.stop();
    expect(await all()).toEqual(upTo(50).map((n) => ({ n })));
    expect(Math.max(...query.recentProgress.map(({ queued, rows }) => queued + rows))).toBe(10);
    await expect(events.pushAll(upTo(11).map((n) => ({ n })))).rejects.toThrow('no query is reading');
  });

  test('a WebSocket is held back, and read to its end', async () => {
    const padding = 'x'.repeat(2000);
    const server = await serveSocket((socket) => {
      socket.send('not JSON');
      for (const n of upTo(2000)) socket.send(JSON.stringify({ n, padding }), { binary: n === 1 });
      socket.close(1000);
    });
    onTestFinished(() => server.close());
    const { query, all } = gather(
      spark.readStream.webSocket<{ n: number }>(server.url, { capacity: 100 }).map(({ n }) => n),
    );
    expect(await all()).toEqual(upTo(2000));
    expect(query.totals.malformed).toBe(1);
    // What the network had already delivered in one piece comes on top of the capacity.
    expect(Math.max(...query.recentProgress.map(({ rows }) => rows))).toBeLessThan(300);
  });

  test('a stop closes a WebSocket, and one that cannot be opened fails the query', async () => {
    const server = await serveSocket((socket) => socket.send('hello'));
    onTestFinished(() => server.close());
    const listen = async () => {
      const listening = gather(spark.readStream.webSocket(`${server.url}?token=secret`, { format: 'text' }));
      await vi.waitFor(() => expect(listening.batches).toEqual([['hello']]), 20_000);
      return listening;
    };
    await (await listen()).query.stop();
    await vi.waitFor(() => expect(server.clients.size).toBe(0), 20_000);
    server.close();
    await expect(gather(spark.readStream.webSocket(`${server.url}?token=secret`)).all()).rejects.toThrow(
      /^The WebSocket at ws:\/\/127.0.0.1:\d+ could not be opened \(connect ECONNREFUSED/,
    );
    expect(() => spark.readStream.webSocket('http://localhost')).toThrow('ws://');
  });
});

test('a page without shared memory runs streams on its one thread', async () => {
  const alone = startSpark({ oneThread: true });
  onTestFinished(() => alone.stop());
  const ids = alone.spark.readStream.replay<{ id: number }>(alone.spark.range(10));
  const sums = ids.map(({ id }) => ['sum', id]).reduceByKey((a, b) => +a + +b, { running: true });
  expect((await gather(sums, { maxBatchRows: 4 }).all()).map(([, sum]) => sum)).toEqual([6, 28, 45]);
});

describe('faults', () => {
  const killOne = async () => spark.cluster.kill((await spark.cluster.executors()).find(({ alive }) => alive)!.id);

  test("each key's events apply in order and once, through kills, evictions and changes of mode", async () => {
    const faults = [
      killOne,
      () => spark.cluster.dropKeptResults({ cached: true }),
      () => spark.configure({ mode: 'cluster' }),
      killOne,
      () => spark.configure({ mode: 'client' }),
    ];
    const events = spark.readStream.push<number>({ capacity: 50 });
    const histories = events
      .map((n) => [n % 7, n])
      .updateStateByKey<number[]>((values, seen = []) => {
        // Long enough for a fault to land inside a batch.
        for (const end = Date.now() + 3; Date.now() < end;);
        return [...seen, ...values];
      });
    const query = histories.saveTo('histories').start({ interval: 1 });
    let count = 0;
    for (const fault of faults) {
      for (const { batches } = query.totals; query.totals.batches < batches + 2;) await events.push(count++);
      let isOver = false;
      void fault().then(() => (isOver = true));
      while (!isOver) await events.push(count++);
    }
    await events.push(count++);
    expect((await query.stop()).rows).toBe(count);
    const stored = await spark.db.collection('histories').find().sort({ _id: 1 }).toArray();
    expect(stored).toEqual(upTo(7).map((_id) => ({ _id, value: upTo(count).filter((n) => n % 7 === _id) })));
    expect((await spark.jobs()).some(({ error }) => error?.includes('must be restored'))).toBe(true);
  });

  test('memory and the log stay flat, and an ended stream leaves nothing behind', async () => {
    await spark.cluster.dropKeptResults({ cached: true });
    const held: number[] = [];
    const query = pushed(upTo(8000))
      .map((n) => [n % 50, 1])
      .reduceByKey((a, b) => a + b, { running: true })
      .foreachBatch(async (batch) => {
        await batch.groupByKey().count();
        held.push(
          (await spark.cluster.memory()).datasets.filter(({ name }) => !name.startsWith('batch') && name !== 'Upload')
            .length,
        );
      })
      .start({ maxBatchRows: 100 });
    await query.awaitTermination();
    expect(Math.max(...held)).toBeLessThan(5);
    await expect.poll(async () => (await spark.cluster.memory()).datasets).toEqual([]);
    expect((await spark.jobs()).filter(({ name }) => name === 'microBatch')).toHaveLength(60);
  });
});
