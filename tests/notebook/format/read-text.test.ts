import { expect, test } from 'vitest';
import { readNotebookText } from '../../../src/notebook/format/read-text.ts';

/** A byte at a time, so that every longer character is split. */
const read = (bytes: Buffer) =>
  readNotebookText(
    new ReadableStream({
      start(stream) {
        for (const byte of bytes) stream.enqueue(Uint8Array.of(byte));
        stream.close();
      },
    }),
  );

test('UTF-8 is read whole, without its byte-order mark', async () => {
  expect(await read(Buffer.from('\uFEFF# Café 東京 😀'))).toBe('# Café 東京 😀');
});

test.each([
  ['latin1', '# Café au lait'],
  ['latin1', '# Café'],
  ['utf16le', '# Plain'],
] as const)('%s is refused in "%s"', async (encoding, text) => {
  await expect(read(Buffer.from(text, encoding))).rejects.toThrow('It is not UTF-8 text');
});
