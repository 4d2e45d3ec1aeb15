import { Contents } from './contents.ts';
import { GLOBAL_OBJECT_NAMES } from './globals.ts';
import { viewsUsedBy } from './outline.ts';
import type { Access, Link, Resource } from './protocol.ts';

/** A top-level variable, with the contents of its present value. */
export interface Holder {
  readonly resource: Resource;
  readonly contents: Contents | undefined;
}

/** For contents with code that cannot be looked into: the variables that the code could use. */
const hiddenUses = new WeakMap<Contents, Holder[]>();

function hasLocals({ templates }: Contents, which: 'locals' | 'assignedLocals'): boolean {
  return [...templates].some(({ outerNames }) => outerNames![which].length > 0);
}

function isActive(contents: Contents): boolean {
  return contents.isOpaque || contents.holdsAccumulator || contents.templates.size > 0;
}

/** Whether `from` may lead to `to` by a path that cannot be followed, given that one cell had both at hand. */
function mayLeadTo(from: Contents, to: Contents): boolean {
  if (from.isUnwatched) return true;
  // An object may have been taken out of what is not watched.
  if (from.holdsData && to.isUnwatched) return true;
  // A plan's functions may add to an accumulator.
  if (from.holdsHandle && to.holdsAccumulator) return true;
  // Two closures may share a local variable.
  return hasLocals(from, 'locals') && hasLocals(to, 'assignedLocals');
}

/** The variables and objects that one run of a cell can get at, and which of the objects it changes. */
export class Reach {
  private readonly holders = new Set<Holder>();
  private readonly reached = new Set<Contents>();
  private readonly accumulators: Contents[];
  private mayChangeUnwatched = true;

  /** `variableOf` says what a name stands for in a cell's functions. */
  constructor(
    private readonly variableOf: (cell: string, name: string) => Holder | undefined,
    above: Contents[],
  ) {
    // A job can add to one with no variable leading there, through a view.
    this.accumulators = above.filter(({ holdsAccumulator }) => holdsAccumulator);
  }

  /** Call it before the run. What timers and streams have changed until now is not put down to it. */
  begin(named: Holder[], onlyShows: boolean): void {
    const pending = new Set<Holder | Contents>(named);
    for (const next of pending) {
      if (!(next instanceof Contents)) {
        this.holders.add(next);
        if (next.contents) pending.add(next.contents);
      } else if (!next.isReleased) {
        next.refresh();
        this.reached.add(next);
        for (const other of [...next.others, ...this.variablesUsedBy(next, 'topLevel')]) pending.add(other);
      }
    }
    for (const contents of this.accumulators) contents.refresh();
    this.mayChangeUnwatched = !onlyShows || [...this.reached].some(isActive);
  }

  /** `set` holds the variables to which the run gave a value. */
  end(set: Holder[]): Access & { links: Link[] } {
    const changed = [...new Set([...this.reached, ...this.accumulators])].filter(
      (contents) =>
        contents.refresh() || (contents.isUnwatched && this.mayChangeUnwatched && this.reached.has(contents)),
    );
    const read = new Set([...this.reached, ...changed]);
    const made = set.map(({ contents }) => contents!);
    const written = [...made, ...changed];
    const atHand = [...read, ...made];
    for (const from of written) {
      for (const to of atHand) if (to !== from && mayLeadTo(from, to)) from.others.add(to);
      if (from.isOpaque || (from.isTooLarge && from.templates.size > 0))
        hiddenUses.set(from, [...new Set([...(hiddenUses.get(from) ?? []), ...this.holders, ...set])]);
    }
    const variableLinks = set.map(({ resource, contents }) => ({
      resource,
      reaches: [contents!.resource],
      exposes: [],
      isActive: false,
    }));
    return {
      reads: resourcesOf([...this.holders, ...read]),
      writes: resourcesOf([...set, ...written]),
      links: [...variableLinks, ...written.map((contents) => this.linkOf(contents))],
    };
  }

  private linkOf(contents: Contents): Link {
    const { resource, others, templates, holdsData, isOpaque } = contents;
    const views = [...templates].map(({ source }) => viewsUsedBy({ id: '', kind: 'code', source }));
    return {
      resource,
      reaches: [
        ...resourcesOf([...others].filter(({ isReleased }) => !isReleased)),
        ...resourcesOf(this.variablesUsedBy(contents, 'topLevel')),
        ...views.flatMap(({ reads }) => reads),
      ],
      exposes: [
        ...(holdsData || isOpaque || hasLocals(contents, 'assignedLocals') ? [resource] : []),
        ...resourcesOf(this.variablesUsedBy(contents, 'assignedTopLevel')),
        ...views.flatMap(({ writes }) => writes),
      ],
      isActive: isActive(contents),
    };
  }

  private variablesUsedBy(contents: Contents, how: 'topLevel' | 'assignedTopLevel'): Holder[] {
    const used = [...contents.templates].flatMap(({ site, outerNames }) => {
      const globalObjects = outerNames!.topLevel.filter((name) => GLOBAL_OBJECT_NAMES.includes(name));
      return [...outerNames![how], ...globalObjects].flatMap((name) => this.variableOf(site!.cell, name) ?? []);
    });
    return [...used, ...(hiddenUses.get(contents) ?? [])];
  }
}

function resourcesOf(all: (Holder | Contents)[]): Resource[] {
  return all.map(({ resource }) => resource);
}
