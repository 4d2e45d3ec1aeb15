import { ANY_VIEW, isView, type Link, type Resource } from '../kernel/protocol.ts';

/** A cell as a source of resources. */
export interface Producer {
  id: string;
  isCurrent: boolean;
  /** The run whose definitions the kernel holds. */
  run: number | undefined;
  /** For what it wrote and has a version apart from the run. */
  versions?: ReadonlyMap<Resource, string>;
}

/** What the cells down to some point of a notebook give to those below. */
export class Supply {
  /** For each resource, the last cell that is known to write it, and then those after it that might. */
  private readonly writers = new Map<Resource, Producer[]>();
  private readonly links = new Map<Resource, Link>();
  private readonly sharers = new Map<Resource, Set<Resource>>();
  /** The cells that are not current and might write a view of any name. */
  private readonly anyViewWriters: Producer[] = [];

  add(producer: Producer, writes: Resource[], links: Link[]): void {
    for (const resource of writes) this.writers.set(resource, [producer]);
    for (const link of links) this.links.set(link.resource, link);
    for (const { resource, sharedWith } of links) this.sharers.set(resource, new Set(sharedWith));
    for (const { resource, sharedWith = [] } of links)
      for (const other of sharedWith) this.sharers.get(other)?.add(resource);
  }

  addPossible(producer: Producer, writes: Resource[]): void {
    for (const resource of new Set(writes)) {
      const writers = resource === ANY_VIEW ? this.anyViewWriters : this.writers.get(resource);
      if (writers) writers.push(producer);
      else this.writers.set(resource, [producer]);
    }
  }

  producersOf(resource: Resource): Producer[] {
    const writers = this.writers.get(resource) ?? [];
    if (!isView(resource)) return writers;
    if (resource !== ANY_VIEW) return [...writers, ...this.anyViewWriters];
    return [...[...this.writers].flatMap(([other, all]) => (isView(other) ? all : [])), ...this.anyViewWriters];
  }

  /** Differs whenever the resource comes from other runs, unless they are known to have left the same value. */
  versionOf(resource: Resource): string {
    return this.producersOf(resource)
      .map(({ run, versions }) => versions?.get(resource) ?? run)
      .join();
  }

  linkedTo(resource: Resource): Resource[] {
    return this.links.get(resource)?.reaches ?? [];
  }

  /** The resources, and all that can be got at through them. */
  reachOf(resources: Resource[]): Resource[] {
    const reached = new Set(resources);
    for (const resource of reached) for (const other of this.linkedTo(resource)) reached.add(other);
    return [...reached];
  }

  /** The names whose data a Python cell that reaches these resources could change in place. */
  changeableThrough(reached: Resource[]): Resource[] {
    return reached.flatMap((resource) => [...(this.sharers.get(resource) ?? [])]);
  }

  /** What a cell that reaches these resources might change. */
  exposedBy(reached: Resource[], onlyShows: boolean): Resource[] {
    const links = reached.flatMap((resource) => this.links.get(resource) ?? []);
    return onlyShows && !links.some(({ isActive }) => isActive) ? [] : links.flatMap(({ exposes }) => exposes);
  }
}
