import type { ErrorData } from '../../engine/core/common/errors.ts';
import type { Cell, CellKind } from '../../notebook/cell.ts';
import { checkTypesSoon, startLanguageService } from './code-help.ts';
import { isFollowingNotebook, LANGUAGES, modelOf } from './models.ts';
import { monaco } from './monaco.ts';
import { checkSyntaxSoon, needPythonHelp } from './python-help.ts';
import './python-language.ts';
import './sql-help.ts';

/** A taller editor scrolls, so that Monaco renders only the lines in view. */
const MAX_HEIGHT_PIXELS = 2000;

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
  wordBasedSuggestions: 'off',
  // Tab indents, so keyboard users enter the editor with Enter and leave it with Escape.
  tabIndex: -1,
};

// Loads the grammars now. Otherwise an editor is not highlighted until the page is idle, which it is not while jobs
// run.
await Promise.all(Object.values(LANGUAGES).map((language) => monaco.editor.colorize('', language, {})));

interface EditorEvents {
  onChange(source: string): void;
  onFocusChange(hasFocus: boolean): void;
  onHeight(pixels: number): void;
  onCursor(offset: number): void;
  /** An arrow key went past the first or the last line. */
  onLeave(step: -1 | 1): void;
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
      const height = Math.min(editor.getContentHeight(), MAX_HEIGHT_PIXELS);
      editor.layout({ width: container.clientWidth, height });
      events.onHeight(height);
    };
    fit();
    this.resizing = new ResizeObserver(() => requestAnimationFrame(fit));
    this.resizing.observe(container);
    editor.onDidContentSizeChange(fit);
    editor.onDidChangeModelContent(() => {
      this.markError(undefined);
      if (isFollowingNotebook()) return;
      events.onChange(editor.getValue());
      this.needLanguageService();
      if (this.model.getLanguageId() === LANGUAGES.python) needPythonHelp();
    });
    editor.onKeyDown((event) => this.leaveAtEdge(event, container));
    editor.onKeyDown(
      ({ ctrlKey, keyCode }) => ctrlKey && keyCode === monaco.KeyCode.Space && this.needLanguageService(),
    );
    editor.onDidChangeCursorPosition(({ position }) => {
      events.onCursor(this.model.getOffsetAt(position));
      this.revealCursor(container);
    });
    // Switching to another window does not count as leaving the editor.
    editor.onDidBlurEditorWidget(() => events.onFocusChange(container.contains(document.activeElement)));
    editor.onDidFocusEditorWidget(() => {
      events.onFocusChange(true);
      events.onCursor(this.model.getOffsetAt(editor.getPosition()!));
      this.revealCursor(container);
    });
    checkTypesSoon();
    checkSyntaxSoon();
  }

  describe(kind: CellKind, label: string): void {
    monaco.editor.setModelLanguage(this.model, LANGUAGES[kind]);
    const indentSize = kind === 'python' ? 4 : 2;
    this.model.updateOptions({ tabSize: indentSize, indentSize });
    this.editor.updateOptions({
      ariaLabel: `${label} source. Press Escape to leave.`,
      quickSuggestions: kind !== 'markdown',
      // A column name is often a prefix of a keyword, and Enter at the end of a line must not replace it with that
      // keyword. A line of Python often ends in a name too, and there Tab accepts, as in Jupyter.
      acceptSuggestionOnEnter: kind === 'code' ? 'smart' : 'off',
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

  private leaveAtEdge(event: monaco.IKeyboardEvent, container: HTMLElement): void {
    const { editor, model } = this;
    const step = event.equals(monaco.KeyCode.UpArrow) ? -1 : event.equals(monaco.KeyCode.DownArrow) ? 1 : 0;
    if (!step || event.browserEvent.repeat || !editor.hasTextFocus() || !editor.getSelection()!.isEmpty()) return;
    if (container.querySelector('.suggest-widget.visible, .parameter-hints-widget.visible.multiple')) return;
    const topOf = ({ lineNumber, column }: monaco.IPosition): number => editor.getTopForPosition(lineNumber, column);
    if (topOf(editor.getPosition()!) !== topOf(model.getPositionAt(step < 0 ? 0 : model.getValueLength()))) return;
    this.events.onLeave(step);
  }

  /** Scrolls the page to the cursor. Monaco cannot, because the page scrolls and not the editor. */
  private revealCursor(container: HTMLElement): void {
    const position = this.editor.getPosition();
    const cursor = position && this.editor.hasTextFocus() && this.editor.getScrolledVisiblePosition(position);
    if (!cursor || container.matches(':active')) return;
    const top = container.getBoundingClientRect().top + cursor.top;
    const [minTop, maxTop] = [72, innerHeight - 48];
    scrollBy(0, Math.min(0, top - minTop) + Math.max(0, top - maxTop));
  }
}
