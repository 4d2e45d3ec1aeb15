/** Where `src/python` lies in an interpreter's file system. */
export const LIBRARY_FOLDER = '/lib/kindling';

const NEWLINE = 10;

/** One line of JSON with the paths and lengths, and then the contents. */
export function packFiles(files: Map<string, Uint8Array>): Uint8Array {
  const index = [...files].map(([path, content]) => [path, content.length]);
  return Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...files.values()]);
}

export function* unpackFiles(packed: Uint8Array): Generator<[path: string, content: Uint8Array]> {
  let offset = packed.indexOf(NEWLINE) + 1;
  const index: [string, number][] = JSON.parse(new TextDecoder().decode(packed.subarray(0, offset)));
  for (const [path, length] of index) yield [path, packed.subarray(offset, (offset += length))];
}
