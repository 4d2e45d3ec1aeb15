import type { Cell, CellKind } from '../../notebook/cell.ts';
import { editedCells } from '../workspace/workspace.ts';
import { monaco } from './monaco.ts';

export type Model = monaco.editor.ITextModel;

export const LANGUAGES: Record<CellKind, string> = {
  code: 'typescript',
  sql: 'sql',
  python: 'python',
  markdown: 'markdown',
};

const models = new Map<string, Model>();

export function cellIdOf(model: Model): string {
  return model.uri.path.slice(1);
}

/** A cell's model outlives its editors, which preserves the undo history. */
export function modelOf({ id, kind, source }: Cell): Model {
  if (models.has(id)) return models.get(id)!;
  const model = monaco.editor.createModel(source, LANGUAGES[kind], monaco.Uri.file(`/${id}`));
  model.setEOL(monaco.editor.EndOfLineSequence.LF);
  model.updateOptions({
    bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false },
  });
  models.set(id, model);
  return model;
}

let isFollowing = false;

/** Whether the model's current change event comes from the notebook, and not from typing. */
export function isFollowingNotebook(): boolean {
  return isFollowing;
}

// Applies changes made outside a cell's editor: a split, a restored version or an edit in another tab.
editedCells.subscribe(() => {
  const sources = new Map(editedCells.get().map(({ id, source }) => [id, source]));
  isFollowing = true;
  for (const [id, model] of models) {
    const text = sources.get(id);
    if (text === undefined) {
      models.delete(id);
      model.dispose();
    } else if (text !== model.getValue()) {
      model.pushStackElement();
      model.pushEditOperations(null, [{ range: model.getFullModelRange(), text }], () => null);
      model.pushStackElement();
    }
  }
  isFollowing = false;
});
