import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { loadNotebook } from '../../notebook/format/load.ts';
import { MAX_NOTEBOOK_BYTES, overLimit } from '../../notebook/format/read-text.ts';
import { writeNotebook } from '../../notebook/format/write.ts';
import { jupyterFiles, type NotebookContent } from '../persistence/notebook-store.ts';

/** `name` is the file's, without its folder. */
export function contentOfFile(name: string, text: string): NotebookContent {
  const notebook = loadNotebook(name, text);
  const title = name.replace(/\.\w+$/, '') || 'Untitled notebook';
  const markdown = notebook.format === 'markdown' ? text : writeNotebook(notebook.cells);
  if (new Blob([markdown]).size > MAX_NOTEBOOK_BYTES) throw overLimit(MAX_NOTEBOOK_BYTES);
  if (notebook.format !== 'jupyter') return { title, markdown };
  const file = fingerprint(text);
  jupyterFiles.set(file, text);
  return { title, markdown, jupyter: { name: `${title}.ipynb`, file, positions: [...notebook.cells.keys()] } };
}
