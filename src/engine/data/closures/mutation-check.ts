import { KindlingError } from '../../core/common/errors.ts';
import type { Site } from '../../core/common/site.ts';
import type { FieldKey } from '../values/classes.ts';
import { pathTo, stepTo } from '../values/paths.ts';
import { broadcastMutationMessage, mutationMessage } from './capture-errors.ts';
import { changedProperties, hasSameItems, isUnchanged, propertiesOf, snapshotOf, type Snapshot } from './snapshot.ts';
import type { UnitHeader } from './unit.ts';

/** A captured variable, with the place of the function that uses it. */
export interface Variable {
  name: string;
  value: unknown;
  site: Site | undefined;
}

/**
 * Finds what a task did to its captured data, by comparing afterwards. Reads run at full speed, since the data is
 * neither frozen nor behind proxies, and changes are found in typed arrays and through aliases too.
 */
export class MutationCheck {
  private readonly snapshots: Snapshot[];
  private readonly patterns: RegExp[];

  constructor(
    private readonly objects: object[],
    private readonly variables: Variable[],
    private readonly header: UnitHeader,
  ) {
    this.snapshots = objects.map(snapshotOf);
    this.patterns = objects.filter((object) => object instanceof RegExp);
  }

  /** Says whether the data is as it was, and so fit for another task. Throws for a change other than to a memo table. */
  check(): boolean {
    const { objects, snapshots } = this;
    for (const pattern of this.patterns) pattern.lastIndex = 0;
    let memoTables: Set<unknown> | undefined;
    for (let i = 0; i < objects.length; i++) {
      if (isUnchanged(objects[i], snapshots[i])) continue;
      memoTables ??= this.findMemoTables();
      if (!memoTables.has(objects[i])) this.refuseUnlessLazy(objects[i], snapshots[i]);
    }
    return memoTables === undefined;
  }

  private isMemoName(key: FieldKey): boolean {
    return this.header.memoTables.includes(stepTo(key).replace(/^\.#?/, ''));
  }

  private findMemoTables(): Set<unknown> {
    const tables = new Set(this.variables.filter(({ name }) => this.isMemoName(name)).map(({ value }) => value));
    for (const snapshot of this.header.memoTables.length > 0 ? this.snapshots : []) {
      for (const [key, value] of propertiesOf(snapshot))
        if (typeof value === 'object' && this.isMemoName(key)) tables.add(value);
    }
    return tables;
  }

  /** A property that was empty, and is computed on first use, is a memo table of one entry. */
  private refuseUnlessLazy(object: object, snapshot: Snapshot): void {
    if (!hasSameItems(object, snapshot)) throw this.mutationError(object, '');
    const changed = changedProperties(object, snapshot).find(
      ([key, before]) => before != null || !this.isMemoName(key),
    );
    if (changed) throw this.mutationError(object, stepTo(changed[0]));
  }

  private mutationError(object: object, step: string): KindlingError {
    const describe = this.header.isBroadcast ? broadcastMutationMessage : mutationMessage;
    const functions = this.objects.filter((candidate) => typeof candidate === 'function');
    const roots = [...this.variables, ...functions.map((value) => ({ name: value.name, value, site: undefined }))];
    for (const { name, value, site } of roots) {
      const path = pathTo(value, object);
      if (path !== undefined) return new KindlingError(describe(name + path + step), { site });
    }
    return new KindlingError(describe(step));
  }
}
