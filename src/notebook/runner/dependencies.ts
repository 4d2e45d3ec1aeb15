import { sameContent, type Cell } from '../cell.ts';
import { ABSENT, GLOBALS, isName, makerOf, resources } from '../kernel/protocol.ts';
import type { Link, Outline, Resource, RunResult } from '../kernel/protocol.ts';
import { StoredData } from './stored-data.ts';
import { Supply } from './supply.ts';

/** A run whose definitions the kernel still holds. */
interface RunRecord {
  cell: Cell;
  run: number;
  /** Each resource that was read, with the runs that produced it. */
  reads: [Resource, version: string][];
  writes: Resource[];
  links: Link[];
  versions: ReadonlyMap<Resource, string>;
}

/** The state of a pass down the notebook, after `count` cells. */
interface Survey {
  count: number;
  supply: Supply;
  current: Set<string>;
  /**
   * Whether a Python cell that is not current is taken to change all the data in its reach. That makes the cells below
   * stale, but is too unlikely a reason to run it for them.
   */
  isWary: boolean;
  /** A further condition for being current, given the current cells above. */
  accepts(id: string, current: ReadonlySet<string>): boolean;
}

function newSurvey(accepts: Survey['accepts'] = () => true, isWary = false): Survey {
  return { count: 0, supply: new Supply(), current: new Set(), isWary, accepts };
}

/**
 * The dependencies between cells: those recorded when a cell ran or, until it has, those estimated from its text.
 * A cell that stored what another read can make that one stale, but is never run for it: a write may not bear repeating.
 */
export class Dependencies {
  private cells: readonly Cell[] = [];
  private readonly outlines = new Map<string, { cell: Cell; access: Outline }>();
  private readonly records = new Map<string, RunRecord>();
  private readonly stored = new StoredData((id) => this.above(id).map((cell) => cell.id));
  /** The cells for which a file that they read, one of their controls or the sample has changed since they began to run. */
  private readonly outdated = new Set<string>();
  /** The cells that are stale because of stored data or of the order of Python's runs, and that run again only when they are asked for. */
  private readonly awaitingRequest = new Set<string>();
  /** The run that last made or changed each variable's contents, even if its cell has been deleted or run again. */
  private readonly lastChanges = new Map<Resource, number>();
  /** The version that each name has in Python's one namespace now, whichever cell left it so. */
  private readonly inPython = new Map<Resource, string>();
  /** Of the whole notebook, for what is stale, and of the part above the cell that was asked about last, for what to run. */
  private whole: Survey | undefined;
  private upper = newSurvey();

  /** Takes the cells that can run, and gives the ids of those that are gone. */
  setCells(cells: readonly Cell[]): string[] {
    const kept = new Set(cells.map(({ id }) => id));
    const removed = this.cells.map(({ id }) => id).filter((id) => !kept.has(id));
    this.cells = cells;
    this.invalidateAll();
    for (const id of removed) {
      this.forgetRun(id);
      this.outlines.delete(id);
    }
    for (const resource of removed.length > 0 ? this.lastChanges.keys() : []) {
      if (!kept.has(makerOf(resource)!)) this.lastChanges.delete(resource);
    }
    return removed;
  }

  get cellsWithoutOutline(): Cell[] {
    return this.cells.filter((cell) => !this.outlineOf(cell));
  }

  setOutline(cell: Cell, access: Outline): void {
    this.outlines.set(cell.id, { cell, access });
    this.invalidateFrom(cell.id);
  }

  forgetRun(id: string): void {
    this.records.delete(id);
    this.stored.forget(id);
    this.awaitingRequest.delete(id);
    this.outdated.delete(id);
    this.invalidateFrom(id);
  }

  /** Gives the function that records the run's end, against the notebook as it stands now. */
  startRun(cell: Cell, run: number): (result: RunResult, isKept: boolean) => void {
    this.stored.startRun(cell.id);
    this.awaitingRequest.delete(cell.id);
    this.outdated.delete(cell.id);
    this.invalidateFrom(cell.id);
    const supply = new Supply();
    for (const { id } of this.above(cell.id)) {
      const record = this.records.get(id);
      if (record) supply.add({ id, isCurrent: true, run: record.run, versions: record.versions }, record.writes, []);
    }
    return ({ reads, writes, links, collections, isOutOfOrder, versions: left = [] }, isKept) => {
      for (const [resource, version] of left) if (isName(resource)) this.inPython.set(resource, version);
      if (isOutOfOrder && isKept) this.awaitRequest([cell.id]);
      for (const name of collections.reads) this.noteStoredRead(cell.id, name);
      for (const name of collections.writes) this.awaitRequest(this.stored.noteWritten(name, cell.id));
      // Objects are as the last run to change them left them, wherever its cell is.
      const versionOf = (resource: Resource): string =>
        `${this.lastChanges.get(resource) ?? supply.versionOf(resource)}`;
      const versions = reads.map((resource): [Resource, string] => [resource, versionOf(resource)]);
      for (const resource of writes) if (makerOf(resource)) this.lastChanges.set(resource, run);
      if (isKept) this.records.set(cell.id, { cell, run, reads: versions, writes, links, versions: new Map(left) });
      this.invalidateFrom(cell.id);
    };
  }

  noteStoredRead(id: string, name: Resource): void {
    this.awaitRequest(this.stored.noteRead(id, name));
  }

  /** For a file or a saved table. A run reports its collections when it ends. */
  noteStoredChange(name: Resource, writer?: string): void {
    for (const id of this.stored.noteWritten(name, writer)) this.outdated.add(id);
    this.invalidateAll();
  }

  hasStoredData(id: string): boolean {
    return this.stored.hasWritten(id);
  }

  noteOutdated(id: string): void {
    this.outdated.add(id);
    this.invalidateFrom(id);
  }

  /** The kernel has dropped the cell's values. */
  noteDiscarded(id: string): void {
    for (const [resource, version] of this.records.get(id)?.versions ?? [])
      if (this.inPython.get(resource) === version) this.inPython.set(resource, ABSENT);
    this.noteOutdated(id);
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
  currentCells(): ReadonlySet<string> {
    return (this.whole ??= this.surveyWithout(new Set())).current;
  }

  /** The cells that would be current if these were stale. */
  currentCellsWithout(ids: ReadonlySet<string>): ReadonlySet<string> {
    return this.surveyWithout(ids).current;
  }

  /** The cells above that are not current and that this one reads from, or might once they have run, from the top. */
  staleProducersOf(cell: Cell): Cell[] {
    const supply = this.supplyFor(cell);
    const producers = this.reachOf(cell, supply).flatMap((resource) => supply.producersOf(resource));
    const stale = new Set(producers.filter(({ isCurrent }) => !isCurrent).map(({ id }) => id));
    return this.cells.filter(({ id }) => stale.has(id));
  }

  /**
   * The cells that must make their objects afresh before this one runs, from the top. They made objects that it can
   * reach, and that a cell below, a deleted cell or an earlier run of this one has changed since. One that also stored
   * data is left out, and becomes stale.
   *
   * Likewise for a name in Python that is no longer as the nearest cell above left it. Unless the cell is to run as it
   * would from the top, it takes any value that the name has, as in Jupyter.
   */
  prepareMakersFor(cell: Cell, isFromTheTop: boolean): string[] {
    const supply = this.supplyFor(cell);
    const isSpoilt = (resource: Resource): boolean => {
      const [writer] = supply.producersOf(resource);
      return writer && this.lastChanges.has(resource) && writer.run !== this.lastChanges.get(resource);
    };
    const restorerOf = (resource: Resource): string | undefined => {
      const [writer] = supply.producersOf(resource);
      const [left = ABSENT, now] = [writer?.versions?.get(resource), this.inPython.get(resource)];
      const isMoved = left !== ABSENT && now !== undefined && now !== left;
      return isMoved && (isFromTheTop || now === ABSENT) ? writer.id : undefined;
    };
    const reached = this.reachOf(cell, supply);
    const makers = new Set([...reached.filter(isSpoilt).map(makerOf), ...reached.map(restorerOf)]);
    const ids = this.above(cell.id).flatMap(({ id }) => (makers.has(id) ? id : []));
    this.awaitRequest(ids.filter((id) => this.hasStoredData(id)));
    return ids.filter((id) => !this.hasStoredData(id));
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

  writtenBy(cells: readonly Cell[]): Resource[] {
    return cells.flatMap(({ id }) => this.records.get(id)?.writes ?? []);
  }

  private awaitRequest(ids: string[]): void {
    for (const id of ids) this.awaitingRequest.add(id);
    if (ids.length > 0) this.whole = undefined;
  }

  private surveyWithout(ids: ReadonlySet<string>): Survey {
    const survey = newSurvey(
      (id, current) => !ids.has(id) && !this.awaitingRequest.has(id) && this.stored.isAsRead(id, current),
      true,
    );
    return this.advance(survey, this.cells.length);
  }

  private advance(survey: Survey, count: number): Survey {
    const { supply, current } = survey;
    const isAsRead = ([resource, version]: [Resource, string]): boolean =>
      supply.producersOf(resource).every(({ isCurrent }) => isCurrent) && supply.versionOf(resource) === version;
    for (; survey.count < count; survey.count++) {
      const cell = this.cells[survey.count];
      const { id } = cell;
      const isCurrent =
        !this.outdated.has(id) && survey.accepts(id, current) && (this.recordOf(cell)?.reads.every(isAsRead) ?? false);
      const held = this.records.get(id);
      const producer = { id, isCurrent, run: held?.run, versions: held?.versions };
      if (isCurrent) current.add(id);
      // Until a cell has run on its present inputs, nobody knows which of the objects in its reach it changes.
      const outline = isCurrent ? undefined : this.outlineOf(cell);
      const reached = outline ? this.reachOf(cell, supply) : [];
      const exposed = [
        ...supply.exposedBy(reached, outline?.onlyShows ?? true),
        ...(survey.isWary && cell.kind === 'python' ? supply.changeableThrough(reached) : []),
      ];
      const written = outline?.writes ?? [];
      const names = written.filter(isName);
      // Functions from the cells above read the variable, and not the name.
      const assigned = names.filter((name) => outline!.reads.includes(name)).flatMap((name) => supply.linkedTo(name));
      supply.add(producer, [...(held?.writes ?? []), ...names], [...(held?.links ?? []), ...(outline?.links ?? [])]);
      supply.addPossible(producer, [...written, ...assigned, ...exposed]);
    }
    return survey;
  }

  private supplyFor({ id }: Cell): Supply {
    const position = this.positionOf(id);
    if (this.upper.count > position) this.upper = newSurvey();
    return this.advance(this.upper, position).supply;
  }

  /** A name that no cell above defines may be one that a cell put on `globalThis`. */
  private reachOf(cell: Cell, supply: Supply): Resource[] {
    const reads = this.readsOf(cell);
    const mayBeGlobal = this.outlineOf(cell)?.freeNames.some(
      (name) => supply.producersOf(resources.name(name)).length === 0,
    );
    return supply.reachOf(mayBeGlobal ? [...reads, GLOBALS] : reads);
  }

  private invalidateFrom(id: string): void {
    this.whole = undefined;
    if (this.positionOf(id) < this.upper.count) this.upper = newSurvey();
  }

  private invalidateAll(): void {
    this.whole = undefined;
    this.upper = newSurvey();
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

  private outlineOf(cell: Cell): Outline | undefined {
    const outline = this.outlines.get(cell.id);
    return outline && sameContent(outline.cell, cell) ? outline.access : undefined;
  }
}
