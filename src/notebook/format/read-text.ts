import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatBytes } from '../../engine/core/common/format.ts';

export const MAX_NOTEBOOK_BYTES = 5 * 2 ** 20;

/** A notebook's text. It stops reading at the limit, so an endless source is harmless. */
export async function readNotebookText(source: ReadableStream<Uint8Array>): Promise<string> {
  const [reader, decoder] = [source.getReader(), new TextDecoder()];
  let [text, bytes] = ['', 0];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    if ((bytes += chunk.value.length) > MAX_NOTEBOOK_BYTES) {
      void reader.cancel().catch(() => {});
      throw new KindlingError(
        `It is over the limit of ${formatBytes(MAX_NOTEBOOK_BYTES)} for a notebook. Keep data in files of its own.`,
      );
    }
    text += decoder.decode(chunk.value, { stream: true });
  }
  if (text.includes('\0')) throw new KindlingError('A notebook is a Markdown file in UTF-8, and this is not one.');
  return text + decoder.decode();
}
