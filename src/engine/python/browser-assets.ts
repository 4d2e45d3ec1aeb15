const GZIP_START = 0x1f;

/** A folder as Pyodide wants it named. */
export const nameFolder = (folder: URL): string => folder.href;

export async function readCompressed(file: URL): Promise<Uint8Array> {
  const response = await fetch(file);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${file.href}`);
  const compressed = await response.arrayBuffer();
  if (new Uint8Array(compressed)[0] !== GZIP_START) throw new Error(`the server sent something else for ${file.href}`);
  // gzip ends with the content's length. Filling one array takes half the time of collecting the stream's parts.
  const content = new Uint8Array(new DataView(compressed).getUint32(compressed.byteLength - 4, true));
  const source = new ReadableStream<ArrayBuffer>({
    start(controller): void {
      controller.enqueue(compressed);
      controller.close();
    },
  });
  const reader = source.pipeThrough(new DecompressionStream('gzip')).getReader();
  for (let offset = 0; ;) {
    const { value } = await reader.read();
    if (!value) return content;
    content.set(value, offset);
    offset += value.length;
  }
}
