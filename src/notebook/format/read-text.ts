import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatBytes } from '../../engine/core/common/format.ts';

export const MAX_NOTEBOOK_BYTES = 5 * 2 ** 20;
/** A Jupyter notebook's file also holds outputs and pictures. */
const MAX_FILE_BYTES = 50 * 2 ** 20;

export function maxBytesOf(name: string): number {
  return /\.ipynb$/i.test(name) ? MAX_FILE_BYTES : MAX_NOTEBOOK_BYTES;
}

export function overLimit(maxBytes: number): Error {
  const advice = maxBytes === MAX_FILE_BYTES ? 'Clear its outputs, and keep' : 'Keep';
  return new KindlingError(
    `It is over the limit of ${formatBytes(maxBytes)} for a notebook. ${advice} data in files of its own.`,
  );
}

/** A notebook's text. It stops reading at the limit, so an endless source is harmless. */
export async function readNotebookText(
  source: ReadableStream<Uint8Array>,
  maxBytes = MAX_NOTEBOOK_BYTES,
): Promise<string> {
  const [reader, decoder] = [source.getReader(), new TextDecoder('utf-8', { fatal: true })];
  const decode = (bytes?: Uint8Array): string => {
    try {
      const part = decoder.decode(bytes, { stream: bytes !== undefined });
      // UTF-16 with no byte-order mark can be valid UTF-8, but is full of zeros.
      if (!part.includes('\0')) return part;
    } catch {
      // The decoder's own message does not say what to do.
    }
    void reader.cancel().catch(() => {});
    throw new KindlingError('It is not UTF-8 text. Save it in UTF-8.');
  };
  let [text, bytes] = ['', 0];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    if ((bytes += chunk.value.length) > maxBytes) {
      void reader.cancel().catch(() => {});
      throw overLimit(maxBytes);
    }
    text += decode(chunk.value);
  }
  return text + decode();
}
