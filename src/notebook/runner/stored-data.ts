/** What one run of a cell did with stored data. A write that keeps some of the old data counts as a read too. */
interface Uses {
  cell: string;
  /** Each name, with the nearest run above that had written it. */
  reads: Map<string, Uses | undefined>;
  writes: Set<string>;
}

/** Which cells read and wrote each file, saved table and collection. */
export class StoredData {
  private readonly byCell = new Map<string, Uses>();
  /** Undefined after a change that no cell made. */
  private readonly lastWriters = new Map<string, Uses | undefined>();

  /** `above` gives the ids of the cells above one, from the top. */
  constructor(private readonly above: (id: string) => string[]) {}

  startRun(cell: string): void {
    this.byCell.set(cell, { cell, reads: new Map(), writes: new Set() });
  }

  forget(cell: string): void {
    this.byCell.delete(cell);
  }

  hasWritten(cell: string): boolean {
    return (this.byCell.get(cell)?.writes.size ?? 0) > 0;
  }

  /** If the data is no longer as the cells above left it, gives those that would restore it by running again. */
  noteRead(cell: string, name: string): string[] {
    const uses = this.byCell.get(cell);
    if (!uses || uses.writes.has(name) || uses.reads.has(name)) return [];
    const writers = this.writersAbove(cell, name);
    uses.reads.set(name, writers.at(-1));
    if (this.lastWriters.get(name) === writers.at(-1)) return [];
    const lastToReplace = writers.findLastIndex(({ reads }) => !reads.has(name));
    return lastToReplace < 0 ? [] : writers.slice(lastToReplace).map((writer) => writer.cell);
  }

  /** Gives the cells that read the old data, except those above the writer for which the notebook itself wrote it. */
  noteWritten(name: string, cell?: string): string[] {
    const writer = cell === undefined ? undefined : this.byCell.get(cell);
    writer?.writes.add(name);
    this.lastWriters.set(name, writer);
    const above = new Set(writer && this.above(writer.cell));
    const isAffected = ({ cell: reader, reads, writes }: Uses): boolean =>
      reader !== cell && reads.has(name) && !(above.has(reader) && (reads.get(name) !== undefined || writes.has(name)));
    return [...this.byCell.values()].filter(isAffected).map((uses) => uses.cell);
  }

  /** Whether all that the cell read still comes from the same runs above it, and their cells are among `current`. */
  isAsRead(cell: string, current: ReadonlySet<string>): boolean {
    return [...(this.byCell.get(cell)?.reads ?? [])].every(
      ([name, writer]) => this.writersAbove(cell, name).at(-1) === writer && (!writer || current.has(writer.cell)),
    );
  }

  private writersAbove(cell: string, name: string): Uses[] {
    return this.above(cell).flatMap((id) => {
      const uses = this.byCell.get(id);
      return uses?.writes.has(name) ? uses : [];
    });
  }
}
