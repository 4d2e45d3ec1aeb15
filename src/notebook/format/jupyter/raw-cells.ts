// Jupyter neither runs nor renders a raw cell. Here it is prose that consists of one fence tagged `raw`.

const RAW = /^(`{3,})raw\n([^]*)\n\1$/;

export function showRaw(text: string): string {
  let fence = '```';
  while (text.includes(fence)) fence += '`';
  return `${fence}raw\n${text}\n${fence}`;
}

/** Undefined if the prose stands for no raw cell. */
export function rawTextOf(prose: string): string | undefined {
  const [, fence, text] = RAW.exec(prose) ?? [];
  return fence && !text.includes(fence) ? text : undefined;
}
