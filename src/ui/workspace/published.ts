import { KindlingError } from '../../engine/core/common/errors.ts';
import { downloadFile } from '../../engine/core/host/download.ts';
import { keepPythonAsProse } from '../../notebook/format/python-prose.ts';
import { maxBytesOf, readNotebookText } from '../../notebook/format/read-text.ts';
import { isOwnHost, urlOf } from '../host/published-addresses.ts';
import { requireConsent } from '../host/url-access.ts';
import { latestPublished, type NotebookContent } from '../persistence/notebook-store.ts';
import type { NotebookDocument } from './notebook-document.ts';

const ADVICE = 'You may be offline, or the server may not let other sites read it (CORS).';

export async function fetchPublished(address: string): Promise<NotebookContent> {
  const url = urlOf(address);
  if (!isOwnHost(url)) await requireConsent(url, 'A link to a notebook');
  const [text, { contentOfFile }] = await Promise.all([
    downloadFile(url.href, ADVICE, (body) => readNotebookText(body, maxBytesOf(url.pathname))),
    import('./file-content.ts'),
  ]);
  if (/^\s*<(!doctype html|html)/i.test(text))
    throw new KindlingError('That is a web page. Give the address of the Markdown or Jupyter file itself.');
  const name = url.pathname.split('/').at(-1)!;
  return contentOfFile(new URLSearchParams(`a=${name.replace(/[+&]/g, encodeURIComponent)}`).get('a')!, text);
}

/**
 * Fetches the published text and records it if new, leaving the cells alone. Returns whether an update is pending.
 * That a text's Python fences have become cells is no news from its author, so it counts only if the reader `asked`.
 */
export async function fetchUpdate(notebook: NotebookDocument, { asked = false } = {}): Promise<boolean> {
  const { markdown: text, jupyter } = await fetchPublished(notebook.origin.get()!.address);
  await notebook.catchUp();
  const origin = notebook.origin.get()!;
  if (origin.hasPythonAsProse && !asked && keepPythonAsProse(text) === latestPublished(origin))
    return origin.update !== undefined;
  const update = text === origin.published ? undefined : text;
  const hasNewFile = jupyter && notebook.jupyter?.notePublished(jupyter.file);
  if (hasNewFile && update === undefined) await notebook.jupyter!.followPublished();
  if (hasNewFile || text !== latestPublished(origin))
    notebook.origin.set({ ...origin, update, hasPythonAsProse: undefined });
  return update !== undefined;
}

export function replaceWithPublished(
  notebook: NotebookDocument,
  markdown: string,
  note: string,
  label: string,
): Promise<void> {
  return notebook.replace(markdown, { note, label, published: latestPublished(notebook.origin.get()) });
}

export function resetToPublished(notebook: NotebookDocument): Promise<void> {
  return replaceWithPublished(notebook, latestPublished(notebook.origin.get())!, 'Before the reset', 'Notebook reset');
}
