// One record of CSV, as Spark's functions read and write it. A line break in it is an ordinary character.

export interface CsvDialect {
  separator: string;
  quote: string;
  /** Comes before a quote, or itself, inside quotes. */
  escape: string;
  trimsStart: boolean;
  trimsEnd: boolean;
}

function trimmed(text: string, { trimsStart, trimsEnd }: CsvDialect): string {
  let [start, end] = [0, text.length];
  while (trimsStart && start < end && text[start] <= ' ') start++;
  while (trimsEnd && start < end && text[end - 1] <= ' ') end--;
  return text.slice(start, end);
}

/** An empty field is null, unless it is in quotes. */
export function splitRecord(text: string, dialect: CsvDialect): (string | null)[] {
  const { separator, quote, escape, trimsStart } = dialect;
  let at = 0;
  const isAtEnd = (): boolean => at >= text.length || text.startsWith(separator, at);
  const skipSpaces = (): void => {
    while (!isAtEnd() && text[at] <= ' ') at++;
  };
  const restOfField = (): string => {
    const [start, found] = [at, text.indexOf(separator, at)];
    at = found < 0 ? text.length : found;
    return text.slice(start, at);
  };

  function quotedField(): string {
    let content = '';
    for (at++; at < text.length; at++) {
      if (text[at] === escape && (text[at + 1] === quote || text[at + 1] === escape)) at++;
      else if (text[at] === quote) break;
      content += text[at];
    }
    const closing = at++;
    skipSpaces();
    if (isAtEnd()) return content;
    // A quote in the middle shows that the field was not quoted after all.
    at = closing;
    return quote + content + restOfField();
  }

  const fields: (string | null)[] = [];
  for (; at <= text.length || fields.length === 0; at += separator.length) {
    if (trimsStart) skipSpaces();
    fields.push(text[at] === quote ? quotedField() : trimmed(restOfField(), dialect) || null);
  }
  return fields;
}

/** The field as it is written, or undefined if nothing is left of it. */
export function fieldText(
  value: string,
  isFirst: boolean,
  quotesAll: boolean,
  dialect: CsvDialect,
): string | undefined {
  const { separator, quote, escape } = dialect;
  const text = trimmed(value, dialect);
  if (text === '') return undefined;
  const needsQuotes =
    [separator, quote, '\n', '\r'].some((part) => text.includes(part)) || (isFirst && text[0] === '#');
  if (!quotesAll && !needsQuotes) return text;
  return (
    quote + Array.from(text, (unit) => (unit === quote || unit === escape ? escape + unit : unit)).join('') + quote
  );
}
