import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { useSpark } from '../../../support/spark.ts';

const { spark, addFile, folder } = useSpark();

test("a folder of Spark's part files is one table", async () => {
  mkdirSync(join(folder, 'out'));
  addFile('out/_SUCCESS', '');
  addFile('out/.part-00001.csv.crc', 'crc');
  addFile('out/part-00000.csv', '');
  addFile('out/part-00001.csv', 'a,b\n1,2\n');
  addFile('out/part-00002.csv.gz', gzipSync('a,b\n3,x\n'));
  expect(await spark.read.csv('out').collect()).toEqual([
    { a: 1, b: '2' },
    { a: 3, b: 'x' },
  ]);
  addFile('out/part-00003.csv', 'a,b\n1,2\n5\n');
  await expect(spark.read.csv('out').count()).rejects.toThrow('part-00003.csv, line 3');
  addFile('out/part-00003.csv', 'b,a\n1,2\n');
  expect((await spark.read.csv('out').collect()).at(-1)).toEqual({ a: 2, b: '1' });
});

test.each(['json', 'parquet'])('so is a folder of %s', async (format) => {
  for (const n of [1, 2]) await spark.createDataFrame([{ n }]).write[format](`${format}/part-${n}`);
  expect(await spark.read.load(format).collect()).toEqual([{ n: 1 }, { n: 2 }]);
});

test('a missing file suggests its neighbour, and a changed one is read again', async () => {
  const table = spark.read.csv(addFile('scores.csv', 'a\n1\n'));
  await expect(spark.read.csv('score.csv').count()).rejects.toThrow('Did you mean "scores.csv"?');
  expect(await table.count()).toBe(1);
  addFile('scores.csv', 'a\n1\n2\n');
  expect(await table.count()).toBe(2);
});

test('a URL is downloaded once, and a failure names the answer', async () => {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    if (request.url === '/huge') response.writeHead(200, { 'Content-Length': 2 ** 40 }).write('1');
    else response.writeHead(request.url === '/edges.gz' ? 200 : 404).end(gzipSync('1 2\n2 3\n'));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    const graph = spark.read.graph(`${origin}/edges.gz`);
    expect([await graph.numEdges(), await graph.numVertices(), requests]).toEqual([2, 3, ['/edges.gz']]);
    await expect(spark.read.csv(`${origin}/gone`).count()).rejects.toThrow('the server answered 404');
    await expect(spark.read.csv(`${origin}/huge`).count()).rejects.toThrow('over the limit');
  } finally {
    server.closeAllConnections();
    server.close();
  }
});
