import * as monaco from 'monaco-editor/editor';
import 'monaco-editor/features/register.all';
import 'monaco-editor/languages/definitions/markdown/register';
import 'monaco-editor/languages/definitions/sql/register';
import 'monaco-editor/languages/definitions/typescript/register';
import EditorWorker from 'monaco-editor/editor/editor.worker?worker';
import { theme, tokenColor } from '../common/theme.ts';

export { monaco };

const SYNTAX_TOKENS: Record<string, `--${string}`> = {
  '': '--text',
  comment: '--text-muted',
  delimiter: '--text-muted',
  keyword: '--code-keyword',
  'operator.sql': '--code-keyword',
  string: '--code-string',
  'string.sql': '--code-string',
  regexp: '--code-string',
  number: '--code-number',
  'number.hex': '--code-number',
  type: '--code-type',
  'tag.python': '--code-type',
  'predefined.sql': '--code-type',
};

self.MonacoEnvironment = {
  getWorker: () => new EditorWorker(),
};

function applyTheme(): void {
  const [background, muted, accent] = (['--sunken', '--text-muted', '--accent'] as const).map(tokenColor);
  monaco.editor.defineTheme('kindling', {
    base: theme.get() === 'dark' ? 'vs-dark' : 'vs',
    inherit: true,
    rules: Object.entries(SYNTAX_TOKENS).map(([token, color]) => ({ token, foreground: tokenColor(color) })),
    colors: {
      'editor.background': background,
      'editor.foreground': tokenColor('--text'),
      'editor.selectionBackground': `${accent}33`,
      'editor.inactiveSelectionBackground': `${muted}22`,
      'editorBracketMatch.background': '#00000000',
      'editorLineNumber.foreground': muted,
      'editorLineNumber.activeForeground': muted,
      'editorCursor.foreground': accent,
      'editorWidget.background': tokenColor('--raised'),
      'editorWidget.border': tokenColor('--line-strong'),
      'editorSuggestWidget.selectedBackground': tokenColor('--accent-soft'),
      'editorSuggestWidget.selectedForeground': tokenColor('--text'),
      'editorSuggestWidget.selectedIconForeground': accent,
      'editorSuggestWidget.highlightForeground': accent,
      'editorSuggestWidget.focusHighlightForeground': accent,
      focusBorder: '#00000000',
    },
  });
  monaco.editor.setTheme('kindling');
}

applyTheme();
theme.subscribe(applyTheme);
