import { wrap, type Remote } from 'comlink';
import type { Cell } from '../../notebook/cell.ts';
import { editedCells } from '../workspace/workspace.ts';
import { cellIdOf, LANGUAGES, type Model } from './models.ts';
import { monaco } from './monaco.ts';
import type { CellTypes, Span } from './types/cell-types.ts';
import TypesWorker from './types/types-worker.ts?worker';

/** TypeScript occupies a core for seconds at startup, so it starts on demand. Reading and running do not need it. */
export const { promise: languageServiceRequested, resolve: startLanguageService } = Promise.withResolvers<void>();

const started = languageServiceRequested.then(async () => {
  const create = wrap<typeof CellTypes>(new TypesWorker({ name: 'types' }));
  return new create((await import('virtual:api-types')).default);
});
// Editors work without the service. `queryTypes` logs the failure on each request.
started.catch(() => {});

let sentCells: readonly Cell[] | undefined;

/** Queries a code cell's current text, once the service has been started. Undefined if the cell is gone by then. */
async function queryTypes<T>(id: string, ask: (types: Remote<CellTypes>) => Promise<T>): Promise<T | undefined> {
  try {
    const types = await started;
    const cells = editedCells.get();
    if (!cells.some((cell) => cell.id === id && cell.kind === 'code')) return undefined;
    const sending = cells !== sentCells && types.setCells((sentCells = cells));
    return (await Promise.all([ask(types), sending]))[0];
  } catch (error) {
    console.warn('TypeScript gave no answer.', error);
    return undefined;
  }
}

/** Types are checked after a pause in typing of this length. */
const CHECK_AFTER_MS = 400;

const { CompletionItemKind: Kind } = monaco.languages;
const KINDS: Record<string, monaco.languages.CompletionItemKind | undefined> = {
  class: Kind.Class,
  function: Kind.Function,
  getter: Kind.Field,
  interface: Kind.Interface,
  keyword: Kind.Keyword,
  method: Kind.Method,
  property: Kind.Field,
  string: Kind.Value,
  type: Kind.Interface,
};

function rangeOf(model: Model, { start, length }: Span): monaco.Range {
  return monaco.Range.fromPositions(model.getPositionAt(start), model.getPositionAt(start + length));
}

interface Completion extends monaco.languages.CompletionItem {
  place: [id: string, offset: number];
}

monaco.languages.registerCompletionItemProvider(LANGUAGES.code, {
  triggerCharacters: ['.', "'", '"'],
  async provideCompletionItems(model, position, { triggerCharacter }) {
    const place: Completion['place'] = [cellIdOf(model), model.getOffsetAt(position)];
    const word = monaco.Range.fromPositions(
      position.with(undefined, model.getWordUntilPosition(position).startColumn),
      position,
    );
    const found = await queryTypes(place[0], (types) => types.completions(...place));
    if (!found || model.isDisposed()) return undefined;
    const afterQuote = triggerCharacter === "'" || triggerCharacter === '"';
    const suggestions = found
      .filter(({ kind, span }) => !afterQuote || (kind === 'string' && span))
      .map(({ name, kind, sortText, span }): Completion => ({
        label: name,
        insertText: name,
        kind: KINDS[kind] ?? Kind.Variable,
        sortText,
        range: span ? rangeOf(model, span) : word,
        place,
      }));
    return { suggestions };
  },
  async resolveCompletionItem(item) {
    const { place, insertText } = item as Completion;
    const about = await queryTypes(place[0], (types) => types.explainCompletion(...place, insertText));
    return about ? { ...item, detail: about.signature, documentation: { value: about.documentation } } : item;
  },
});

monaco.languages.registerHoverProvider(LANGUAGES.code, {
  async provideHover(model, position) {
    const [id, offset] = [cellIdOf(model), model.getOffsetAt(position)];
    const about = await queryTypes(id, (types) => types.explainName(id, offset));
    if (!about?.signature || model.isDisposed()) return undefined;
    const contents = [{ value: `\`\`\`typescript\n${about.signature}\n\`\`\`` }, { value: about.documentation }];
    return { range: rangeOf(model, about), contents };
  },
});

monaco.languages.registerSignatureHelpProvider(LANGUAGES.code, {
  signatureHelpTriggerCharacters: ['(', ','],
  async provideSignatureHelp(model, position) {
    const [id, offset] = [cellIdOf(model), model.getOffsetAt(position)];
    const value = await queryTypes(id, (types) => types.signatureHelp(id, offset));
    return value && { value, dispose() {} };
  },
});

/** The cells that each model was last checked against. */
const checked = new WeakMap<Model, unknown>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** Schedules a type check of every cell that has an editor, since an edit can change the types in any cell below. */
export function checkTypesSoon(): void {
  clearTimeout(timer);
  const thisTimer = (timer = setTimeout(() => void languageServiceRequested.then(check), CHECK_AFTER_MS));

  async function check(): Promise<void> {
    const cells = editedCells.get();
    for (const model of monaco.editor.getModels()) {
      if (timer !== thisTimer) return;
      if (model.isDisposed() || !model.isAttachedToEditor() || checked.get(model) === cells) continue;
      const id = cellIdOf(model);
      const problems = (await queryTypes(id, (types) => types.problems(id))) ?? [];
      if (cells !== editedCells.get()) return;
      const severity = monaco.MarkerSeverity.Error;
      const markers = problems.map(({ message, ...span }) => ({ ...rangeOf(model, span).toJSON(), message, severity }));
      monaco.editor.setModelMarkers(model, 'types', markers);
      checked.set(model, cells);
    }
  }
}

editedCells.subscribe(checkTypesSoon);
