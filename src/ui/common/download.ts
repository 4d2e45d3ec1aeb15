/** Long enough for the browser to have started reading the object URL. */
const REVOKE_AFTER_MS = 60_000;

/** Many scripts write their vowels as combining marks, and some need the zero-width joiners inside a word. */
const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{Join_Control}]*/gu;

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
}

/** Turns a title into a file name without an extension. */
export function fileStem(title: string): string {
  return title.toLowerCase().match(WORD)?.join('-') ?? 'notebook';
}
