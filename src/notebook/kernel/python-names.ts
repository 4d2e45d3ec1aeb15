import { resources, type Effects, type Link, type RunRequest } from './protocol.ts';

const MAX_NAMES_LISTED = 4;

/** The globals of the functions behind a name. */
export type Uses = [name: string, reads: string[], assigns: string[]];

export function linkOf([name, reads, assigns]: Uses): Link {
  const [reaches, exposes] = [reads.map(resources.name), assigns.map(resources.name)];
  return { resource: resources.name(name), reaches, exposes, isActive: exposes.length > 0 };
}

/** What `_kindling/notebook/namespace.py` says of a run. */
export interface NamespaceReport {
  reads: string[];
  /** Those that it found otherwise than the cells above left them. */
  displaced: string[];
  writes: string[];
  /** Of what it wrote, and of the names of cells below whose objects it changed. */
  versions: [name: string, version: string][];
  uses: Uses[];
  /** For what it wrote and can be changed in place, all the names that such a change may reach. */
  sharers: [name: string, names: string[]][];
}

/** The names that each of Python's cells left in their one namespace, with their versions. */
export class PythonNames {
  private readonly byCell = new Map<string, Map<string, string>>();
  private readonly lastWriters = new Map<string, string>();

  hasRun(cell: string): boolean {
    return this.byCell.has(cell);
  }

  /** As these cells left them, without those that a nearer cell in another language declares. */
  leftBy(above: string[], declarers: ReadonlyMap<string, string>): Map<string, string> {
    const left = new Map<string, string>();
    for (const cell of above) {
      for (const [name, declarer] of declarers) if (declarer === cell) left.delete(name);
      for (const [name, version] of this.byCell.get(cell) ?? []) left.set(name, version);
    }
    return left;
  }

  /** The report is null for a cell that did not begin, such as one with a syntax error. */
  record(cell: string, report: NamespaceReport | null): Effects {
    const { reads = [], displaced = [], writes = [], versions = [], uses = [], sharers = [] } = report ?? {};
    const written = new Set(writes);
    this.byCell.set(cell, new Map(versions.filter(([name]) => written.has(name))));
    for (const [name] of versions) this.lastWriters.set(name, cell);
    const usesByName = new Map(uses.map((each) => [each[0], each]));
    const sharersByName = new Map(sharers);
    return {
      reads: reads.map(resources.name),
      writes: writes.map(resources.name),
      links: writes.map((name) => ({
        ...linkOf(usesByName.get(name) ?? [name, [], []]),
        sharedWith: sharersByName.get(name)?.map(resources.name),
      })),
      versions: versions.map(([name, version]) => [resources.name(name), version]),
      isOutOfOrder: displaced.length > 0,
    };
  }

  describeDisplaced(names: string[], { cell, above }: RunRequest): string {
    const culpritOf = (name: string): string => {
      const writer = this.lastWriters.get(name) ?? '';
      if (writer === cell.id) return 'its own last run';
      if (!this.byCell.has(writer)) return 'a deleted cell';
      return above.includes(writer) ? 'an earlier run of a cell above' : 'a cell below';
    };
    const listed = names.slice(0, MAX_NAMES_LISTED).map((name) => `"${name}" as ${culpritOf(name)} left it`);
    const found = `${listed.join(', ')}${names.length > listed.length ? ', and more' : ''}`;
    return `This cell found ${found}. A run from the top may give another result, so it is stale until you choose Run stale.`;
  }

  forget(cells: string[]): void {
    for (const cell of cells) this.byCell.delete(cell);
  }

  /** Forgets every cell, and gives them. */
  clear(): string[] {
    const cells = [...this.byCell.keys()];
    this.byCell.clear();
    this.lastWriters.clear();
    return cells;
  }
}
