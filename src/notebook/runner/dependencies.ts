import { sameContent, type Cell } from '../cell.ts';
import type { Access, Resource } from '../kernel/protocol.ts';

/** A run whose definitions the kernel still holds. */
interface RunRecord {
  cell: Cell;
  run: number;
  /** Each resource that was read, with the run that produced it, if any did. */
  reads: [Resource, run: number | undefined][];
  writes: Resource[];
}

/** The dependencies between cells: those recorded when a cell ran or, until it has, those estimated from its text. */
export class Dependencies {
  private cells: readonly Cell[] = [];
  private readonly outlines = new Map<string, { cell: Cell; access: Access }>();
  private readonly records = new Map<string, RunRecord>();
  private readonly filesRead = new Map<string, Set<string>>();
  /** The cells for which a file that they read, one of their controls or the sample has changed since they began to run. */
  private readonly outdated = new Set<string>();
  /** Whether each cell is current, by position. Only a change to a cell or one above it invalidates its entry. */
  private readonly isCurrentAt: boolean[] = [];

  /** Takes the cells that can run, and gives the ids of those that are gone. */
  setCells(cells: readonly Cell[]): string[] {
    const kept = new Set(cells.map(({ id }) => id));
    const removed = this.cells.map(({ id }) => id).filter((id) => !kept.has(id));
    this.cells = cells;
    this.isCurrentAt.length = 0;
    for (const id of removed) {
      this.forgetRun(id);
      this.outlines.delete(id);
    }
    return removed;
  }

  get cellsWithoutOutline(): Cell[] {
    return this.cells.filter((cell) => !this.outlineOf(cell));
  }

  setOutline(cell: Cell, access: Access): void {
    this.outlines.set(cell.id, { cell, access });
    this.invalidateFrom(cell.id);
  }

  forgetRun(id: string): void {
    this.records.delete(id);
    this.filesRead.delete(id);
    this.outdated.delete(id);
    this.invalidateFrom(id);
  }

  /** Gives the function that records the run's end, against the notebook as it stands now. */
  startRun(cell: Cell, run: number): (access: Access) => void {
    this.filesRead.set(cell.id, new Set());
    this.outdated.delete(cell.id);
    this.invalidateFrom(cell.id);
    const producers = new Map<Resource, number>();
    for (const { id } of this.above(cell.id)) {
      const record = this.records.get(id);
      for (const resource of record?.writes ?? []) producers.set(resource, record!.run);
    }
    return ({ reads, writes }) => {
      this.records.set(cell.id, {
        cell,
        run,
        reads: reads.map((resource) => [resource, producers.get(resource)]),
        writes,
      });
      this.invalidateFrom(cell.id);
    };
  }

  noteFileRead(id: string, name: string): void {
    this.filesRead.get(id)?.add(name);
  }

  allFilesRead(): string[] {
    return [...this.filesRead.values()].flatMap((names) => [...names]);
  }

  /** A cell is not made stale by what it writes itself. */
  noteFileChanged(name: string, writer?: string): void {
    for (const [id, names] of this.filesRead) if (id !== writer && names.has(name)) this.outdated.add(id);
    this.isCurrentAt.length = 0;
  }

  noteOutdated(id: string): void {
    this.outdated.add(id);
    this.invalidateFrom(id);
  }

  /** The cells that read from this one, directly or through others, from the top. */
  dependentsOf(id: string): string[] {
    const affected = new Set<Resource>();
    const dependents: string[] = [];
    for (const cell of this.cells.slice(this.positionOf(id))) {
      const isDependent = this.readsOf(cell).some((resource) => affected.has(resource));
      if (isDependent) dependents.push(cell.id);
      for (const resource of this.writesOf(cell)) {
        if (isDependent || cell.id === id) affected.add(resource);
        else affected.delete(resource);
      }
    }
    return dependents;
  }

  /** The cells that are not stale: those that ran with their present text, on inputs that are themselves current. */
  currentCells(): Set<string> {
    const current = new Set<string>();
    const producers = new Map<Resource, string>();
    const isAsRead = ([resource, run]: [Resource, number | undefined]): boolean => {
      const producer = producers.get(resource);
      return producer === undefined
        ? run === undefined
        : current.has(producer) && this.records.get(producer)!.run === run;
    };
    for (const [position, cell] of this.cells.entries()) {
      this.isCurrentAt[position] ??=
        !this.outdated.has(cell.id) && (this.recordOf(cell)?.reads.every(isAsRead) ?? false);
      if (this.isCurrentAt[position]) current.add(cell.id);
      for (const resource of this.writesOf(cell)) producers.set(resource, cell.id);
    }
    return current;
  }

  /** The cells above that this one reads from and that are not current, from the top. */
  staleProducersOf(cell: Cell): Cell[] {
    const current = this.currentCells();
    return this.producersOf(cell).filter(({ id }) => !current.has(id));
  }

  /** The cells above that this one reads from, from the top. */
  producersOf(cell: Cell): Cell[] {
    const wanted = new Set(this.readsOf(cell));
    const producers: Cell[] = [];
    for (const candidate of this.above(cell.id).reverse()) {
      if (this.writesOf(candidate).filter((resource) => wanted.delete(resource)).length > 0)
        producers.unshift(candidate);
    }
    return producers;
  }

  above(id: string): Cell[] {
    return this.cells.slice(0, this.positionOf(id));
  }

  writtenBelow(id: string): Resource[] {
    return this.cells.slice(this.positionOf(id) + 1).flatMap((cell) => this.writesOf(cell));
  }

  writtenSoFar(): Resource[] {
    return this.cells.flatMap(({ id }) => this.records.get(id)?.writes ?? []);
  }

  private invalidateFrom(id: string): void {
    this.isCurrentAt.splice(Math.max(0, this.positionOf(id)));
  }

  private positionOf(id: string): number {
    return this.cells.findIndex((cell) => cell.id === id);
  }

  private readsOf(cell: Cell): Resource[] {
    const recorded = this.recordOf(cell)?.reads.map(([resource]) => resource) ?? [];
    return [...(this.outlineOf(cell)?.reads ?? []), ...recorded];
  }

  /** An edited cell writes both what its last run defined and what its new text would. */
  private writesOf(cell: Cell): Resource[] {
    const held = this.records.get(cell.id)?.writes ?? [];
    return this.recordOf(cell) ? held : [...held, ...(this.outlineOf(cell)?.writes ?? [])];
  }

  private recordOf(cell: Cell): RunRecord | undefined {
    const record = this.records.get(cell.id);
    return record && sameContent(record.cell, cell) ? record : undefined;
  }

  private outlineOf(cell: Cell): Access | undefined {
    const outline = this.outlines.get(cell.id);
    return outline && sameContent(outline.cell, cell) ? outline.access : undefined;
  }
}
