import { LANGUAGES } from './models.ts';
import { monaco } from './monaco.ts';

const { IndentAction } = monaco.languages;

/** Monaco's own rule indents after any line that starts like a keyword and ends in a colon, and never outdents. */
export function configurePythonIndentation(): void {
  monaco.languages.setLanguageConfiguration(LANGUAGES.python, {
    onEnterRules: [
      { beforeText: /^[^#]*:\s*(#.*)?$/, action: { indentAction: IndentAction.Indent } },
      {
        beforeText: /^\s+(?:pass|break|continue|(?:return|raise)\b(?:.*[^\s,([{\\])?)\s*$/,
        afterText: /^\s*$/,
        action: { indentAction: IndentAction.Outdent },
      },
    ],
  });
}
