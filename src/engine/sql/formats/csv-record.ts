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

class RecordReader {
  readonly fields: (string | null)[] = [];
  /** Whether the text ends inside quotes. */
  isOpen = false;
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly dialect: CsvDialect,
  ) {
    for (; this.at <= text.length; this.at += dialect.separator.length) {
      if (dialect.trimsStart) this.skipSpaces();
      const isQuoted = text[this.at] === dialect.quote;
      this.fields.push(isQuoted ? this.quotedField() : trimmed(this.restOfField(), dialect) || null);
    }
  }

  private isAtEnd(): boolean {
    return this.at >= this.text.length || this.text.startsWith(this.dialect.separator, this.at);
  }

  private skipSpaces(): void {
    while (!this.isAtEnd() && this.text[this.at] <= ' ') this.at++;
  }

  private restOfField(): string {
    const [start, found] = [this.at, this.text.indexOf(this.dialect.separator, this.at)];
    this.at = found < 0 ? this.text.length : found;
    return this.text.slice(start, this.at);
  }

  private quotedField(): string {
    const { text } = this;
    const { quote, escape } = this.dialect;
    const isAlone = this.at === text.length - 1;
    let [content, start] = ['', ++this.at];
    for (; this.at < text.length; this.at++) {
      const [character, next] = [text[this.at], text[this.at + 1]];
      if (character === escape && (next === quote || next === escape || (next === undefined && escape !== quote))) {
        content += text.slice(start, this.at);
        start = ++this.at;
      } else if (character === quote && next !== quote) return this.closed(content + text.slice(start, this.at));
    }
    this.at = text.length;
    this.isOpen = true;
    return isAlone ? quote : content + text.slice(start);
  }

  private closed(content: string): string {
    const closing = this.at++;
    this.skipSpaces();
    if (this.isAtEnd()) return content;
    // A quote in the middle shows that the field was not quoted after all.
    this.at = closing;
    return trimmed(this.dialect.quote + content + this.restOfField(), this.dialect);
  }
}

/** An empty field is null, unless it is in quotes. */
export function splitRecord(text: string, dialect: CsvDialect): (string | null)[] {
  return new RecordReader(text, dialect).fields;
}

export function endsInQuotes(text: string, dialect: CsvDialect): boolean {
  return new RecordReader(text, dialect).isOpen;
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
