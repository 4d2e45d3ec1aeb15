import { mergeCells } from '../../notebook/format/merge.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { writeNotebook } from '../../notebook/format/write.ts';
import type { NotebookDocument } from './notebook-document.ts';
import { replaceWithPublished } from './published.ts';

/** The reader's copy as it would be with the author's changes. */
function withUpdate({ origin, cells, markdown }: NotebookDocument): string {
  const { published, update = published } = origin.get()!;
  if (markdown === published) return update;
  return writeNotebook(mergeCells(parseNotebook(published), parseNotebook(update), cells.get()));
}

export function acceptUpdate(notebook: NotebookDocument): Promise<void> {
  return replaceWithPublished(notebook, withUpdate(notebook), 'Before the update', 'Notebook updated');
}
