// Monaco's Python, with what it lacks for notebooks.
import { conf, language } from 'monaco-editor/languages/definitions/python/python';
import { LANGUAGES } from './models.ts';
import { monaco } from './monaco.ts';

const { IndentAction } = monaco.languages;

const EARLIER_RULES: monaco.languages.IMonarchLanguageRule[] = [
  // Monaco ends any f-string with its line, and would take the end of a long query for the start of a string.
  [/(?:r?f|fr)"""/, 'string', '@endDblDocString'],
  [/(?:r?f|fr)'''/, 'string', '@endDocString'],
  [/^\s*(?:%%?[a-z]|![a-z./]).*$/, 'tag'],
  [/#.*$/, 'comment'],
  // Monaco would colour a member such as `.filter` or `.map` as the built-in function of that name.
  [/\.[a-zA-Z_]\w*/, 'identifier'],
];

monaco.languages.register({ id: LANGUAGES.python });

monaco.languages.setMonarchTokensProvider(LANGUAGES.python, {
  ...language,
  tokenizer: { ...language.tokenizer, root: [...EARLIER_RULES, ...language.tokenizer.root] },
});

monaco.languages.setLanguageConfiguration(LANGUAGES.python, {
  ...conf,
  // Monaco's own rule misses a header that has a comment or takes several lines, and never outdents.
  onEnterRules: [
    { beforeText: /^[^#]*:\s*(#.*)?$/, action: { indentAction: IndentAction.Indent } },
    {
      beforeText: /^\s+(?:pass|break|continue|(?:return|raise)\b(?:.*[^\s,([{\\])?)\s*$/,
      afterText: /^\s*$/,
      action: { indentAction: IndentAction.Outdent },
    },
  ],
});
