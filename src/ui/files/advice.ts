// A reader's message names the options that answer it, ready to be pasted into a cell. The import view makes buttons of them.
import { GRAPH_RULES, LOAD_RULES, RATINGS_RULES } from '../../api/read/options.ts';
import type { Rule } from '../../engine/core/common/options.ts';
import type { FileKind } from '../../io/files/inspect/guess-kind.ts';
import { OPTION_WORDS, type ReadOptions } from './import-options.ts';

const { vertices: _vertices, ...EDGE_RULES } = GRAPH_RULES;

const RULES: Record<FileKind, Record<string, Rule>> = {
  table: LOAD_RULES,
  graph: EDGE_RULES,
  ratings: RATINGS_RULES,
  lines: { encoding: LOAD_RULES.encoding },
};

const EXCERPT = String.raw`"(?:[^"\\]|\\.)*"`;
const STRING = `${EXCERPT}|'[^']*'`;
const FLAT = String.raw`${STRING}|[^{}'"]`;
/** An excerpt of the file is passed over, and so is an argument in a piece of code. */
const EXCERPT_OR_OPTIONS = new RegExp(String.raw`${EXCERPT}|(\{ (?:${FLAT}|\{(?:${FLAT})*\})*\})(?!\))`, 'g');
const STRING_OR_KEY = new RegExp(String.raw`${STRING}|[\p{L}_$][\p{L}\p{N}_$]*(?=:)`, 'gu');

function parseOptions(code: string): Record<string, unknown> {
  const json = code.replace(STRING_OR_KEY, (token) =>
    token.startsWith('"') ? token : JSON.stringify(token.replaceAll("'", '')),
  );
  try {
    return JSON.parse(json) as Record<string, unknown>;
  } catch {
    return {};
  }
}

/** The sets of options that a message advises, and that this kind of reader takes. */
export function adviceIn(message: string, kind: FileKind): ReadOptions[] {
  const rules = new Map(Object.entries(RULES[kind]));
  const codes = new Set(Array.from(message.matchAll(EXCERPT_OR_OPTIONS), (match): string | undefined => match[1]));
  const advised = [...codes]
    .map((code) => parseOptions(code ?? '{}'))
    .filter((options) => {
      const entries = Object.entries(options);
      return entries.length > 0 && entries.every(([option, value]) => rules.get(option)?.accepts(value));
    });
  // Where the order of a date's parts is open too, every pairing would be too many buttons.
  const datings = advised.filter(({ twoDigitYearStart }) => twoDigitYearStart !== undefined);
  return datings.length === 1 ? advised.flatMap(withOtherCenturies) : advised;
}

/** The readers' advice on years of two digits gives one century as an example. Any other is as good an answer. */
function withOtherCenturies(advice: ReadOptions): ReadOptions[] {
  if (advice.twoDigitYearStart === undefined) return [advice];
  return [...new Set([1900, advice.twoDigitYearStart, 2000])].map((twoDigitYearStart) => ({
    ...advice,
    twoDigitYearStart,
  }));
}

/** In the words of the controls that set the same. */
export function describeAdvice(advice: ReadOptions): string {
  if (advice.mode === 'dropmalformed') return 'Skip bad rows';
  const describe = ([option, value]: [string, unknown]): string => {
    if (option === 'schema' && typeof value === 'object')
      return Object.entries(value as Record<string, string>)
        .map(([name, type]) => `Read ${name} as ${type}`)
        .join(', ');
    const { label = option, entries = [] } = OPTION_WORDS[option as keyof ReadOptions] ?? {};
    const isColumn = typeof value === 'number' && ['src', 'dst', 'user', 'item', 'rating'].includes(option);
    const shown = entries.find(([candidate]) =>
      // A pattern's first letter tells its order.
      option === 'dateFormat' ? (candidate as string | undefined)?.[0] === String(value)[0] : candidate === value,
    )?.[1];
    return `${label}: ${shown ?? (isColumn ? `column ${value + 1}` : value === '' || value === false ? 'none' : String(value))}`;
  };
  return Object.entries(advice).map(describe).join(', ');
}

/** Types that were chosen before stay. */
export function withAdvice(options: ReadOptions, advice: ReadOptions): ReadOptions {
  const areBothByName = typeof options.schema === 'object' && typeof advice.schema === 'object';
  return {
    ...options,
    ...advice,
    ...(areBothByName && { schema: { ...(options.schema as object), ...(advice.schema as object) } }),
  };
}
