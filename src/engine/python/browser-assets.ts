/** A folder as Pyodide wants it named. */
export const nameFolder = (folder: URL): string => folder.href;

export async function readCompressed(file: URL): Promise<Uint8Array> {
  const { ok, status, body } = await fetch(file);
  if (!ok) throw new Error(`the server answered ${status} for ${file.href}`);
  return new Uint8Array(await new Response(body!.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer());
}
