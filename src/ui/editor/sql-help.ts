import { viewsCreatedBy } from '../../notebook/cell.ts';
import { editedCells } from '../workspace/workspace.ts';
import { cellIdOf, LANGUAGES } from './models.ts';
import { monaco } from './monaco.ts';

const { CompletionItemKind: Kind } = monaco.languages;
const BEFORE_VIEW = /\b(from|join)\s+$/i;

monaco.languages.registerCompletionItemProvider(LANGUAGES.sql, {
  async provideCompletionItems(model, position) {
    const start = position.with(undefined, model.getWordUntilPosition(position).startColumn);
    const range = monaco.Range.fromPositions(start, position);
    const items = (
      labels: string[],
      kind: monaco.languages.CompletionItemKind,
      detail: string,
    ): monaco.languages.CompletionItem[] =>
      [...new Set(labels)].map((label) => ({ label, insertText: label, kind, detail, range }));
    const cells = editedCells.get();
    const above = cells.slice(
      0,
      cells.findIndex(({ id }) => id === cellIdOf(model)),
    );
    const names = above
      .flatMap(viewsCreatedBy)
      .map((name) => (/^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(name) ? name : `\`${name}\``));
    const views = items(names, Kind.Struct, 'view');
    if (BEFORE_VIEW.test(model.getValue().slice(0, model.getOffsetAt(start)))) return { suggestions: views };
    const { KEYWORDS, FUNCTIONS } = await import('./sql-words.ts');
    const functions = FUNCTIONS.filter(({ name }) => !KEYWORDS.includes(name.toUpperCase())).map(
      ({ name, signature, description }) => ({
        ...items([name], Kind.Function, signature)[0],
        documentation: { value: description },
      }),
    );
    return {
      suggestions: [...views, ...items(KEYWORDS, Kind.Keyword, 'keyword'), ...functions],
    };
  },
});
