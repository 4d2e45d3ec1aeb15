import { mergeCells } from '../../notebook/format/align.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { writeNotebook } from '../../notebook/format/write.ts';
import type { NotebookDocument } from '../workspace/notebook-document.ts';
import { latestPublished } from '../persistence/notebook-store.ts';

/** The reader's copy as it would be with the author's changes. */
function withUpdate({ origin, cells, markdown }: NotebookDocument): string {
  const { published, update = published } = origin.get()!;
  if (markdown === published) return update;
  return writeNotebook(mergeCells(parseNotebook(published), parseNotebook(update), cells.get()));
}

function take(notebook: NotebookDocument, markdown: string, note: string, label: string): Promise<void> {
  const origin = notebook.origin.get()!;
  return notebook.replace(markdown, {
    note,
    label,
    origin: { address: origin.address, published: latestPublished(origin)! },
  });
}

export function takeUpdate(notebook: NotebookDocument): Promise<void> {
  return take(notebook, withUpdate(notebook), 'Before the update', 'Notebook updated');
}

export function resetToPublished(notebook: NotebookDocument): Promise<void> {
  return take(notebook, latestPublished(notebook.origin.get())!, 'Before the reset', 'Notebook reset');
}
