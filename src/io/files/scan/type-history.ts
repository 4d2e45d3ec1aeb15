import { excerpt } from '../input/errors.ts';
import type { LocatedFaults } from '../rows/bad-rows.ts';
import type { ColumnState, SplitReader } from './split-reader.ts';

type Reader<Evidence, Types, Found> = Pick<
  SplitReader<Evidence, Types, Found, unknown, unknown>,
  'input' | 'typesFor' | 'columnsOf' | 'lineOfChange'
>;

const MAX_CHANGES_LISTED = 10;

function describe({ type, reading }: ColumnState): string {
  return reading ? `${type} ${reading}` : type;
}

/** The columns that are new or read differently. A first choice of spelling changes no earlier value. */
function changedColumns(before: ColumnState[], after: ColumnState[]): [ColumnState | undefined, ColumnState][] {
  const earlier = new Map(before.map((column) => [column.name, column]));
  return after
    .map((column): [ColumnState | undefined, ColumnState] => [earlier.get(column.name), column])
    .filter(([was, now]) => was?.type !== now.type || (was.reading !== undefined && was.reading !== now.reading));
}

/** Which types the user has been shown of a large file, and which lines have changed them since. */
export class TypeHistory<Evidence, Types, Found> {
  private shown: ColumnState[] | undefined;
  /** By column name, where its type last changed. */
  private readonly places = new Map<string, string>();

  constructor(private readonly reader: Reader<Evidence, Types, Found>) {}

  noteChanges(known: Evidence, merged: Evidence, found: Found, { name, firstLine }: LocatedFaults): void {
    const { reader } = this;
    const [before, after] = [known, merged].map((evidence) => reader.columnsOf(evidence, reader.typesFor(evidence)));
    for (const [, column] of changedColumns(before, after)) {
      const line = reader.lineOfChange(known, found, after.indexOf(column));
      if (line === undefined) this.places.delete(column.name);
      else this.places.set(column.name, `line ${firstLine + line}${name === reader.input.name ? '' : ` of ${name}`}`);
    }
  }

  /** Notes that a result has these columns, and says how they differ from those of an earlier one. */
  show(columns: ColumnState[], isProvisional: boolean): string | undefined {
    const changes = changedColumns(this.shown ?? columns, columns);
    if (this.shown || isProvisional) this.shown = columns;
    if (changes.length === 0) return undefined;
    const sentences = changes.slice(0, MAX_CHANGES_LISTED).map(([was, now]) => {
      const cause = `because of ${this.places.get(now.name) ?? 'later rows'}`;
      const change = was ? `is now ${describe(now)}, not ${describe(was)},` : `(${describe(now)}) is new,`;
      return `column ${excerpt(now.name)} ${change} ${cause}`;
    });
    if (changes.length > sentences.length) sentences.push(`${changes.length - sentences.length} more have changed`);
    return `${this.reader.input.name}: ${sentences.join('; ')}. Run again any cell that showed its first rows or its schema.`;
  }
}
