import { keepNodesFolder } from '../../io/tables/nodes/private-folder.ts';
import { lockDown } from '../../notebook/trust/lockdown.ts';

/** Readies a worker that will run the code of cells. */
export async function prepareForCells(): Promise<void> {
  // Iterator helpers are the last of these built-ins that browsers gained.
  if (!('Iterator' in globalThis)) await import('../recent-built-ins.ts');
  await keepNodesFolder();
  lockDown();
}
