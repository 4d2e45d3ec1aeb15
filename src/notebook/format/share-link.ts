import { KindlingError } from '../../engine/core/common/errors.ts';
import { keepPythonAsProse } from './python-prose.ts';
import { MAX_NOTEBOOK_BYTES, readNotebookText } from './read-text.ts';

/** In version 1, `python` fences are prose. */
const VERSION = 2;
/** Firefox does not accept a URL over 1 MiB. */
const MAX_CHARACTERS = 1_000_000;
/** Input is decompressed in small chunks, since each can expand a thousandfold before the reader can check the size. */
const CHUNK_BYTES = 1024;

/** `VERSION.DATA`, where the data is the Markdown in zlib's format, which has a checksum, in base64url. */
export async function packNotebook(markdown: string): Promise<string> {
  const text = new Blob([markdown]);
  const deflated = await new Response(text.stream().pipeThrough(new CompressionStream('deflate'))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(''));
  if (base64.length > MAX_CHARACTERS || text.size > MAX_NOTEBOOK_BYTES) {
    throw new KindlingError('This notebook is too large for a link. Save it as Markdown, and send the file.');
  }
  return `${VERSION}.${base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`;
}

export async function unpackNotebook(packed: string): Promise<string> {
  const [, version, data] = /^(\d+)\.(.*)$/s.exec(packed) ?? [];
  if (Number(version) > VERSION) {
    throw new KindlingError(
      'It was made by a newer version of Kindling. Update this one, or ask for the Markdown file.',
    );
  }
  try {
    const bytes = Uint8Array.from(atob(data.replaceAll('-', '+').replaceAll('_', '/')), (each) => each.charCodeAt(0));
    const markdown = await readNotebookText(inChunks(bytes).pipeThrough(new DecompressionStream('deflate')));
    return Number(version) < 2 ? keepPythonAsProse(markdown) : markdown;
  } catch (error) {
    if (error instanceof KindlingError) throw error;
    throw new KindlingError('It is damaged or was cut short. Copy the whole of it, or ask for the Markdown file.');
  }
}

function inChunks(bytes: Uint8Array<ArrayBuffer>): ReadableStream<BufferSource> {
  let start = 0;
  return new ReadableStream({
    pull: (stream) =>
      start < bytes.length ? stream.enqueue(bytes.slice(start, (start += CHUNK_BYTES))) : stream.close(),
  });
}
