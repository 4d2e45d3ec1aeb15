import type { Site } from '../../engine/core/common/site.ts';
import type { Cell } from '../cell.ts';
import { followSite, type CurrentSite } from './follow-site.ts';

const MAX_VERSIONS_PER_CELL = 100;

/** The texts that each cell has been run with, which the lines in plans and errors refer to. */
export class RunSources {
  private readonly versions = new Map<string, { run: number; source: string }[]>();

  add({ id, source }: Cell, run: number): void {
    const earlier = this.versions.get(id) ?? [];
    if (earlier.at(-1)?.source === source) return;
    this.versions.set(id, [...earlier.slice(1 - MAX_VERSIONS_PER_CELL), { run, source }]);
  }

  /** Where a site that `run` reported is in `cells`. Work outside the cells' runs refers to their latest texts. */
  follow(site: Site, run: number | undefined, cells: readonly Cell[]): CurrentSite | undefined {
    const last = run !== undefined && run > 0 ? run : Infinity;
    return followSite(site, cells, (id) => this.versions.get(id)?.findLast((version) => version.run <= last)?.source);
  }
}
