import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import type { TaskContext } from '../../../src/engine/core/executor/task.ts';
import { Unpacker, type Packed, type RestartPoint } from '../../../src/io/files/input/unpacker.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile } = useSpark();
const textOf = (word) => Array.from({ length: 12_000 }, (_, i) => `${(i * 7919) % 10_007},${word}\n`).join('');
const TEXT = textOf('é€😀');

async function unpack(bytes: Uint8Array, packing: Omit<Packed, 'file'>) {
  const task = { checkCancelled() {}, readFile: async (_, start, end) => bytes.subarray(start, end) } as TaskContext;
  const packed = { file: { $fingerprint: '', name: 'a', size: bytes.length, content: '' }, ...packing };
  const steps: Uint8Array[] = [];
  let point: RestartPoint | undefined;
  // Each step is taken by a new unpacker, from where the last one stopped.
  do {
    const unpacker = await Unpacker.open(task, packed, point);
    steps.push(await unpacker.next());
    point = await unpacker.save();
  } while (steps.at(-1)!.length > 0);
  expect(steps.length).toBeGreaterThan(2);
  return Buffer.concat(steps).toString();
}

const whole = Buffer.from(TEXT);
const members = [0, 1, 2, 3].map((i) => gzipSync(whole.subarray(i * 65_536, (i + 1) * 65_536)));

test.each([
  ['gzip', gzipSync(TEXT), { isGzip: true }, TEXT],
  ['stored gzip', gzipSync(TEXT, { level: 0 }), { isGzip: true }, TEXT],
  ['members and padding', Buffer.concat([...members, gzipSync(''), Buffer.alloc(9)]), { isGzip: true }, TEXT],
  [
    'UTF-16',
    Buffer.from('😀a'.repeat(40_000), 'utf16le'),
    { isGzip: false, encoding: 'utf-16le' },
    '😀a'.repeat(40_000),
  ],
  ['gzipped UTF-16', gzipSync(Buffer.from(TEXT, 'utf16le').swap16()), { isGzip: true, encoding: 'utf-16be' }, TEXT],
  [
    'Windows-1252',
    Buffer.from(textOf('\x80\xe9'), 'latin1'),
    { isGzip: false, encoding: 'windows-1252' },
    textOf('€é'),
  ],
  [
    'Shift JIS',
    Buffer.from(textOf('\x95\x5c\x93\xfa'), 'latin1'),
    { isGzip: false, encoding: 'shift_jis' },
    textOf('表日'),
  ],
  ['ISO-2022-JP', Buffer.from(textOf('\x1b$B$"$$\x1b(B')), { isGzip: false, encoding: 'iso-2022-jp' }, textOf('あい')],
])('%s can be resumed after any step', async (_, bytes, packing, expected) => {
  expect((await unpack(bytes, packing)) === expected).toBe(true);
});

test('a wrong checksum, a missing end and foreign bytes after the end all fail', async () => {
  const packed = gzipSync(TEXT.repeat(4));
  const flipped = Buffer.from(packed);
  flipped[flipped.length - 6] ^= 1;
  for (const [i, damaged] of [flipped, packed.subarray(0, -1), Buffer.concat([packed, Buffer.from('junk')])].entries())
    await expect(spark.read.text(addFile(`${i}.gz`, damaged)).collect()).rejects.toThrow('damaged or cut short');
});

test('two files joined into one give the rows of both', async () => {
  const packed = gzipSync(TEXT.repeat(3));
  expect(await spark.read.text(addFile('twice.gz', Buffer.concat([packed, packed]))).count()).toBe(72_000);
});
