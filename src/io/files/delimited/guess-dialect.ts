import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { hasUsualNames, withRowNameColumn } from './guess-header.ts';
import {
  COMMENT_LINE,
  commonWidth,
  firstLines,
  looksTyped,
  mostlyHolds,
  sampleRecords,
  textOf,
  type Head,
  type SampledRecord,
} from './sample.ts';
import type { Dialect } from './scanner.ts';

/** Of two separators that fit equally, the first wins: `1;4,5` has a decimal comma, and `a b,c` a space in a name. */
const SEPARATORS = ['::', '\t', ';', ',', '|', ' '];

const COMMENT_MARKS = '#%';

/** Bars and spaces are common inside values, so they need more evidence to count as a table's separator. */
function isCredible(separator: string, records: SampledRecord[], width: number, purpose: Purpose): boolean {
  if (purpose === 'edges' || purpose === 'ratings') return true;
  const [first, ...rest] = records;
  if (separator !== '|' && separator !== ' ') return true;
  if (first.fields.length !== width) return false;
  const body = rest.length > 0 ? rest : records;
  return separator === '|' || first.fields.some((_, field) => (mostlyHolds(body, field) ?? 'other') !== 'other');
}

/** Quotes in a field that is not quoted suggest that a quoted one was cut in two. */
function fitOf({ fields, quoted }: SampledRecord, width: number): number {
  if (fields.length !== width) return 0;
  return fields.some((text, field) => !quoted[field] && text.includes('"')) ? 0.75 : 1;
}

function guessSeparator(head: Head, base: Dialect, purpose: Purpose): string {
  let best = { separator: ',', share: 0 };
  const text = textOf(head, head.start, head.bytes.length);
  for (const separator of SEPARATORS) {
    // A space stands for tabs too.
    if (best.share === 1 || (separator !== ' ' && !text.includes(separator))) continue;
    const records = withRowNameColumn(sampleRecords(head, { ...base, separator }));
    // Records of one field are left out: in a short file they are titles or bad rows, not a sign of a single column.
    const width = commonWidth(records.filter(({ fields }) => fields.length > 1));
    const share = records.reduce((total, record) => total + fitOf(record, width), 0) / records.length;
    const isEnough = share >= 0.5 || records[0]?.fields.length > 1;
    // Spaces must fit clearly better, or one bad row or title could make them win in a file of commas.
    const margin = separator === ' ' && best.share >= 0.5 && best.separator !== '\t' ? 1 : 0;
    if (width > 1 && isEnough && share > best.share + margin && isCredible(separator, records, width, purpose)) {
      best = { separator, share };
    }
  }
  return best.separator;
}

/** NetworkX ends each line of an edge list with the edge's attributes, as `{'weight': 1.0}` or `{}`. */
function separatorBeforeDictionary(head: Head): string | undefined {
  const first = firstLines(textOf(head), 1, COMMENT_LINE).at(0);
  return /^[^{]+([ \t,;|])\{(?:'.*)?\}\s*$/.exec(first ?? '')?.[1];
}

/** `# of visits` and `% change` are the names of columns, if their line is as wide as the next. */
function startsWithMarkedName(head: Head, dialect: Dialect): boolean {
  const [first, second] = sampleRecords(head, { ...dialect, commentMarks: '' }, 2);
  if (!second || first.fields.length < 2 || first.fields.length !== second.fields.length) return false;
  return /^(# of |% )/i.test(first.fields[0]) && !hasUsualNames(first.fields) && !hasUsualNames(second.fields);
}

/** The separator and the comment marks, where the options leave them open. */
export function guessDialect(head: Head, settings: ReadSettings, purpose: Purpose): Dialect {
  const base: Dialect = {
    separator: ',',
    quote: settings.quote ?? '"',
    isQuoteStated: settings.quote !== undefined,
    countsRecords: settings.isSheet,
    backslashEscapes: settings.escape === '\\',
    trim: settings.trim ?? true,
    commentMarks: settings.comment ?? COMMENT_MARKS,
    commentsAreSpaced: settings.comment === undefined,
  };
  const beforeDictionary = purpose === 'edges' ? separatorBeforeDictionary(head) : undefined;
  const separator = settings.sep ?? beforeDictionary ?? guessSeparator(head, base, purpose);
  const dialect = { ...base, separator, ...(beforeDictionary && { endsInDictionary: true }) };
  if (settings.comment !== undefined) return dialect;
  if (purpose === 'table' && startsWithMarkedName(head, dialect)) return { ...dialect, commentMarks: '' };
  // Among numbers, `#1 2` is an edge that was commented out. Among words, `#tag` is a word.
  const unmarked = sampleRecords(head, { ...dialect, commentsAreSpaced: false }).slice(1);
  const startsWithNumbers = unmarked.length > 0 && unmarked.every(({ fields }) => looksTyped(fields[0]));
  return { ...dialect, commentsAreSpaced: !startsWithNumbers };
}
