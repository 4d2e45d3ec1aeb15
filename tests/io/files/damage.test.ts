import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GRAPH_DOCUMENTS } from '../../support/graph-documents.ts';
import { propertyRuns } from '../../support/property-runs.ts';
import { useSpark } from '../../support/spark.ts';

const MIB = 2 ** 20;
const { spark, addFile, folder } = useSpark({ memory: 128 * MIB });
let files = 0;
const edgesIn = (content) => spark.read.graph(addFile(`file-${++files}`, content)).numEdges();

async function parquet() {
  const rows = Array.from({ length: 40 }, (_, i) => ({ src: i, dst: `v${i % 5}`, tags: [i / 2] }));
  await spark.createDataFrame(rows).write.parquet('whole.parquet', { mode: 'overwrite' });
  return readFileSync(join(folder, 'whole.parquet'));
}

const CSV = 'source,target,when\n"a ""b""",c,2024-01-02\n1,"2\n3",NA\n';
const SAMPLES = {
  ...GRAPH_DOCUMENTS,
  csv: CSV,
  gzip: gzipSync(CSV),
  matrix: '%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 .5\n2 2 1\n',
  lines: '{"src":1,"dst":"\\u0032","x":[{"y":1.5}]}\n{"src":2,"dst":3}\n',
  array: '[{"src":1,"dst":2},\n{"src":2,"dst":3,"x":[null]}]',
  parquet,
};

test.each(Object.entries(SAMPLES))('damaged %s gives rows, or an error about the file', async (_, sample) => {
  const whole = Buffer.from(typeof sample === 'function' ? await sample() : sample);
  const position = fc.nat(whole.length - 1);
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"\n[]{}<,9')));
  const property = fc.asyncProperty(
    fc.array(fc.tuple(position, byte), { maxLength: 3 }),
    fc.option(position, { freq: 2 }),
    async (changes, cut) => {
      const damaged = Buffer.from(whole.subarray(0, cut ?? whole.length));
      for (const [at, value] of changes) damaged[at] = value;
      const outcome = await edgesIn(damaged).then(
        () => 'read',
        (error) => error.details.file?.name ?? error.message,
      );
      expect(outcome).toMatch(/^(read|file-\d+)$/);
    },
  );
  await fc.assert(property, { ...propertyRuns(6), endOnFailure: true });
});

describe('limits', () => {
  test.each([
    ['a line', () => `1 2\n`.repeat(50) + 'x'.repeat(30 * MIB), /line 51: this line is longer than the limit of 16/],
    ['columns', () => `${'a,'.repeat(20_000)}a\n`, /limit of 20000 columns/],
    ['nesting in JSON', () => `{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, /nested more than/],
    ['nesting in XML', () => `<gexf>${'<a>'.repeat(1e5)}`, /nested more than/],
    ['nesting in GML', () => `graph [ ${'a [ '.repeat(1e5)}`, /nested more than/],
    ["Pajek's count", () => '*Vertices 999999999\n', /up to the limit/],
  ])('%s', async (_, content, message) => {
    await expect(edgesIn(content())).rejects.toThrow(message);
  });

  test('a gzip file that expands far past the budget gives its first rows', async () => {
    const member = gzipSync(Buffer.alloc(MIB, '1 2\n'));
    const bomb = addFile('bomb', Buffer.concat(Array.from({ length: 20_000 }, () => member)));
    expect(await spark.read.csv(bomb).take(1)).toEqual([{ _c0: 1, _c1: 2 }]);
  });

  test('a graph document of 257 MiB', async () => {
    truncateSync(join(folder, addFile('sparse', '<gexf>')), 257 * MIB);
    await expect(spark.read.graph('sparse').numEdges()).rejects.toThrow(/over the limit of 256.*GEXF/);
  });
});
