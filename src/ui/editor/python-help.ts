import * as v from 'valibot';
import { editedCells, pythonAssistant } from '../workspace/workspace.ts';
import { cellIdOf, LANGUAGES, type Model } from './models.ts';
import { monaco } from './monaco.ts';

/** Syntax is checked after a pause in typing of this length. */
const CHECK_AFTER_MS = 600;

const { CompletionItemKind: Kind } = monaco.languages;
const KINDS = {
  class: Kind.Class,
  column: Kind.Value,
  field: Kind.Field,
  function: Kind.Function,
  keyword: Kind.Keyword,
  method: Kind.Method,
  module: Kind.Module,
  parameter: Kind.Property,
  variable: Kind.Variable,
};

const placeShape = v.object({ line: v.number(), before: v.string() });

/** Cells can replace the code that answers, so its replies are checked as data. */
const REPLIES = {
  complete: v.object({
    typed: v.string(),
    items: v.array(v.object({ name: v.string(), kind: v.picklist(Object.keys(KINDS)), rank: v.number() })),
  }),
  hover: v.object({ signature: v.string(), documentation: v.string() }),
  signature: v.object({
    label: v.string(),
    documentation: v.string(),
    parameters: v.array(v.tuple([v.number(), v.number()])),
    active: v.number(),
  }),
  problems: v.nullable(v.object({ message: v.string(), start: placeShape, end: placeShape })),
};

let isWanted = false;

/** Python takes a while to start and much memory, so the editor asks it nothing until someone writes or runs Python. */
export function needPythonHelp(): void {
  if (isWanted) return;
  isWanted = true;
  checkSyntaxSoon();
}

/** `before` is the cell's text up to the place in question. Undefined if Python has nothing to say, or is busy. */
async function ask<K extends keyof typeof REPLIES>(
  kind: K,
  model: Model,
  before: string,
): Promise<v.InferOutput<(typeof REPLIES)[K]> | undefined> {
  const runner = pythonAssistant.get();
  const cells = editedCells.get();
  const position = cells.findIndex(({ id }) => id === cellIdOf(model));
  if (!runner || position < 0) return undefined;
  const above = cells.slice(0, position).filter((cell) => cell.kind === 'python');
  if (!isWanted && ![...above, cells[position]].some(({ id }) => runner.stateOf(id).run !== undefined))
    return undefined;
  const reply = await runner.assist({
    kind,
    source: model.getValue(),
    before,
    above: above.map(({ source }) => source),
  });
  return v.is(REPLIES[kind], reply) && !model.isDisposed() ? reply : undefined;
}

function textBefore(model: Model, position: monaco.IPosition): string {
  return model.getValue().slice(0, model.getOffsetAt(position));
}

/** Docstrings are the user's text, and must not become links or pictures. */
function asPlainText(text: string): monaco.IMarkdownString {
  const escaped = text.replace(/[!-/:-@[-_{-~]/g, '\\$&');
  return { value: escaped.replace(/`[^`\n]+`/g, (code) => code.replace(/\\(.)/g, '$1')).replace(/^ +/gm, '') };
}

interface Completion extends monaco.languages.CompletionItem {
  explain(): ReturnType<typeof ask<'hover'>>;
}

monaco.languages.registerCompletionItemProvider(LANGUAGES.python, {
  triggerCharacters: ['.', "'", '"'],
  async provideCompletionItems(model, position, { triggerCharacter }) {
    needPythonHelp();
    const before = textBefore(model, position);
    const found = await ask('complete', model, before);
    if (!found) return undefined;
    const start = before.length - found.typed.length;
    const range = monaco.Range.fromPositions(model.getPositionAt(start), position);
    const suggestions = found.items
      .filter(({ kind }) => kind === 'column' || triggerCharacter === undefined || triggerCharacter === '.')
      .map(({ name, kind, rank }): Completion => ({
        label: kind === 'column' ? { label: name, description: 'column' } : name,
        // A column's name comes from a data file, and must stay inside its string.
        insertText: name.replace(/['"\\]/g, '\\$&').replace(/\r\n?|\n/g, '\\n'),
        kind: KINDS[kind as keyof typeof KINDS],
        sortText: `${rank} ${name}`,
        range,
        explain: () => ask('hover', model, before.slice(0, start) + name),
      }));
    return { suggestions };
  },
  async resolveCompletionItem(item) {
    const about = await (item as Completion).explain();
    return about ? { ...item, detail: about.signature, documentation: asPlainText(about.documentation) } : item;
  },
});

monaco.languages.registerHoverProvider(LANGUAGES.python, {
  async provideHover(model, position) {
    const word = model.getWordAtPosition(position);
    if (!word) return undefined;
    const range = new monaco.Range(position.lineNumber, word.startColumn, position.lineNumber, word.endColumn);
    const about = await ask('hover', model, textBefore(model, range.getEndPosition()));
    if (!about) return undefined;
    const signature = { value: `\`\`\`python\n${about.signature.replace(/[`\r\n]/g, ' ')}\n\`\`\`` };
    return { range, contents: [signature, asPlainText(about.documentation)] };
  },
});

monaco.languages.registerSignatureHelpProvider(LANGUAGES.python, {
  signatureHelpTriggerCharacters: ['(', ','],
  signatureHelpRetriggerCharacters: ['='],
  async provideSignatureHelp(model, position) {
    const found = await ask('signature', model, textBefore(model, position));
    if (!found) return undefined;
    const { label, documentation, parameters, active } = found;
    const signature = {
      label,
      documentation: asPlainText(documentation),
      parameters: parameters.map((span) => ({ label: span })),
    };
    return { value: { signatures: [signature], activeSignature: 0, activeParameter: active }, dispose() {} };
  },
});

/** The version of each model that was last checked. */
const checked = new WeakMap<Model, number>();
let timer: ReturnType<typeof setTimeout> | undefined;

async function checkSyntax(model: Model): Promise<void> {
  const version = model.getVersionId();
  const problem = await ask('problems', model, '');
  if (problem === undefined || model.getVersionId() !== version || model.getLanguageId() !== LANGUAGES.python) return;
  checked.set(model, version);
  const markers = [problem ?? []].flat().map(({ message, start, end }) => {
    const range = new monaco.Range(start.line, start.before.length + 1, end.line, end.before.length + 1);
    return { ...range.toJSON(), message, severity: monaco.MarkerSeverity.Error };
  });
  monaco.editor.setModelMarkers(model, 'syntax', markers);
}

export function checkSyntaxSoon(): void {
  clearTimeout(timer);
  timer = setTimeout(() => {
    for (const model of monaco.editor.getModels()) {
      if (model.getLanguageId() !== LANGUAGES.python) {
        if (checked.delete(model)) monaco.editor.setModelMarkers(model, 'syntax', []);
      } else if (isWanted && model.isAttachedToEditor() && checked.get(model) !== model.getVersionId())
        void checkSyntax(model);
    }
  }, CHECK_AFTER_MS);
}

editedCells.subscribe(checkSyntaxSoon);
// Python answers nothing while one of its cells runs.
pythonAssistant.get()?.subscribe(checkSyntaxSoon);
