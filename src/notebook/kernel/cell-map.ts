import type { Resource } from './protocol.ts';

/** The temporary views, the registered functions or the settings, as one cell sees them: those from above, with its own changes. It records the reads. */
export class CellMap<Value> extends Map<string, Value> {
  readonly reads = new Set<Resource>();
  /** Undefined for an entry that was deleted. */
  private readonly changes = new Map<string, Value | undefined>();

  /** The resource of the empty name stands for all the entries. */
  constructor(
    private readonly resourceOf: (name: string) => Resource,
    above: CellMap<Value>[],
  ) {
    super();
    for (const [name, value] of above.flatMap((map) => [...map.changes])) {
      if (value === undefined) super.delete(name);
      else super.set(name, value);
    }
  }

  get writes(): Resource[] {
    return Array.from(this.changes.keys(), this.resourceOf);
  }

  override get(name: string): Value | undefined {
    if (!this.changes.has(name)) this.reads.add(this.resourceOf(name));
    return super.get(name);
  }

  override entries(): MapIterator<[string, Value]> {
    this.reads.add(this.resourceOf(''));
    return super.entries();
  }

  override has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  override set(name: string, value: Value): this {
    this.changes.set(name, value);
    return super.set(name, value);
  }

  override delete(name: string): boolean {
    this.changes.set(name, undefined);
    return super.delete(name);
  }
}
