import type { CurrentSite } from '../../notebook/runner/follow-site.ts';
import { useStore } from '../common/store.ts';
import { useNotebook, useWorkspace } from './workspace.ts';

/** Where a site that `run` reported is now, with its label, such as "cell 2, line 3". Undefined once it is gone. */
export function useCurrentSite(
  site: CurrentSite | undefined,
  run: number | undefined,
): (CurrentSite & { label: string }) | undefined {
  const notebook = useNotebook();
  const { sources } = useWorkspace().runner;
  const cells = useStore(notebook.cells);
  const current = site?.line === undefined ? site : sources.follow({ cell: site.cell, line: site.line }, run, cells);
  const number = current ? notebook.numberOf(current.cell) : 0;
  return current && number > 0 ? { ...current, label: labelOfSite(number, current) } : undefined;
}

export function labelOfSite(cellNumber: number, { line }: CurrentSite): string {
  return `cell ${cellNumber}${line === undefined ? '' : `, line ${line}`}`;
}
