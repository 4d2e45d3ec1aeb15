import type { ErrorData } from '../../engine/errors.ts';
import type { Cell, CellKind } from '../../notebook/cell.ts';
import { startLanguageService } from './language-service.ts';
import { monaco } from './monaco.ts';

const LANGUAGES: Record<CellKind, string> = { code: 'typescript', sql: 'sql', markdown: 'markdown' };
/** Past this an editor scrolls, so that Monaco draws only the lines in view. */
const TALLEST_PIXELS = 2000;

const OPTIONS: monaco.editor.IStandaloneEditorConstructionOptions = {
  fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSize: 13,
  lineHeight: 20,
  wordWrap: 'on',
  wrappingIndent: 'indent',
  lineNumbersMinChars: 4,
  lineDecorationsWidth: 12,
  folding: false,
  colorDecorators: false,
  minimap: { enabled: false },
  stickyScroll: { enabled: false },
  guides: { indentation: false },
  overviewRulerLanes: 0,
  renderLineHighlight: 'none',
  occurrencesHighlight: 'off',
  matchBrackets: 'near',
  scrollBeyondLastLine: false,
  scrollbar: { alwaysConsumeMouseWheel: false, useShadows: false, verticalScrollbarSize: 8 },
  fixedOverflowWidgets: true,
  acceptSuggestionOnEnter: 'smart',
  // Tab indents here, so the keyboard comes in by Enter and leaves by Escape.
  tabIndex: -1,
};

// An editor made before its grammar has loaded stays plain until the page is idle, which it is not while jobs run.
await Promise.all(Object.values(LANGUAGES).map((language) => monaco.editor.colorize('', language, {})));

interface EditorEvents {
  onChange(source: string): void;
  onFocusChange(hasFocus: boolean): void;
  onHeight(pixels: number): void;
}

function uriOf(cellId: string): monaco.Uri {
  return monaco.Uri.file(`/cells/${cellId}.ts`);
}

/** A cell's model outlives its editors, and with it the undo history. */
function modelOf({ id, kind, source }: Cell): monaco.editor.ITextModel {
  const known = monaco.editor.getModel(uriOf(id));
  if (known) return known;
  const model = monaco.editor.createModel(source, LANGUAGES[kind], uriOf(id));
  model.setEOL(monaco.editor.EndOfLineSequence.LF);
  model.updateOptions({
    tabSize: 2,
    indentSize: 2,
    bracketColorizationOptions: { enabled: false, independentColorPoolPerBracketType: false },
  });
  return model;
}

/** Lets the other cells complete this one's variables, also while it has no editor. Gives the function that ends that. */
export function keepModel(cell: Cell): () => void {
  const model = modelOf(cell);
  return () => model.dispose();
}

/** A Monaco editor for one cell, as tall as its text. */
export class LiveEditor {
  private readonly model: monaco.editor.ITextModel;
  private readonly editor: monaco.editor.IStandaloneCodeEditor;
  private readonly errorLine: monaco.editor.IEditorDecorationsCollection;
  private readonly resizing: ResizeObserver;

  constructor(
    container: HTMLElement,
    cell: Cell,
    private readonly events: EditorEvents,
  ) {
    this.model = modelOf(cell);
    const dimension = { width: container.clientWidth, height: container.clientHeight };
    const editor = (this.editor = monaco.editor.create(container, { ...OPTIONS, model: this.model, dimension }));
    this.errorLine = editor.createDecorationsCollection();
    const fit = (): void => {
      const height = Math.min(editor.getContentHeight(), TALLEST_PIXELS);
      editor.layout({ width: container.clientWidth, height });
      events.onHeight(height);
    };
    fit();
    this.resizing = new ResizeObserver(() => requestAnimationFrame(fit));
    this.resizing.observe(container);
    editor.onDidContentSizeChange(fit);
    editor.onDidChangeModelContent(() => {
      this.markError(undefined);
      events.onChange(editor.getValue());
    });
    editor.onDidChangeModelContent(() => this.needLanguageService());
    editor.onKeyDown(
      ({ ctrlKey, keyCode }) => ctrlKey && keyCode === monaco.KeyCode.Space && this.needLanguageService(),
    );
    editor.onDidChangeCursorPosition(() => this.revealCursor(container));
    // Going to another window is not leaving the editor.
    editor.onDidBlurEditorWidget(() => events.onFocusChange(container.contains(document.activeElement)));
    editor.onDidFocusEditorWidget(() => {
      events.onFocusChange(true);
      this.revealCursor(container);
    });
  }

  describe(kind: CellKind, label: string): void {
    monaco.editor.setModelLanguage(this.model, LANGUAGES[kind]);
    this.editor.updateOptions({
      ariaLabel: `${label} source. Press Escape to leave.`,
      quickSuggestions: kind === 'code',
    });
  }

  markError(error: ErrorData | undefined): void {
    const { model } = this;
    const line = error?.details.site?.line ?? 0;
    const lines = line >= 1 && line <= model.getLineCount() ? [line] : [];
    const ranges = lines.map(
      (at) => new monaco.Range(at, model.getLineFirstNonWhitespaceColumn(at), at, model.getLineMaxColumn(at)),
    );
    const marker = { severity: monaco.MarkerSeverity.Error, message: error?.message ?? '' };
    monaco.editor.setModelMarkers(
      model,
      'run',
      ranges.map((range) => ({ ...range.toJSON(), ...marker })),
    );
    this.errorLine.set(ranges.map((range) => ({ range, options: { isWholeLine: true, className: 'error-line' } })));
  }

  focus(line: number | undefined): void {
    if (line !== undefined) this.editor.setPosition({ lineNumber: line, column: Number.MAX_SAFE_INTEGER });
    this.editor.focus();
    this.events.onFocusChange(true);
  }

  needLanguageService(): void {
    if (this.model.getLanguageId() === LANGUAGES.code) startLanguageService();
  }

  dispose(): void {
    this.resizing.disconnect();
    this.editor.dispose();
  }

  /** It is the page that scrolls, which Monaco does not know of. */
  private revealCursor(container: HTMLElement): void {
    const position = this.editor.getPosition();
    const cursor = position && this.editor.hasTextFocus() && this.editor.getScrolledVisiblePosition(position);
    if (!cursor || container.matches(':active')) return;
    const top = container.getBoundingClientRect().top + cursor.top;
    const [least, most] = [72, innerHeight - 48];
    scrollBy(0, Math.min(0, top - least) + Math.max(0, top - most));
  }
}
