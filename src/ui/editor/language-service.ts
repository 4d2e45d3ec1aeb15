import { wrap, type Remote } from 'comlink';
import type { Cell } from '../../notebook/cell.ts';
import { editedCells } from './edited-cells.ts';
import type { CellTypes } from './types/cell-types.ts';
import TypesWorker from './types/types-worker.ts?worker';

/** TypeScript takes a core for seconds to start, which someone who only reads and runs should not pay for. */
export const { promise: languageServiceWanted, resolve: startLanguageService } = Promise.withResolvers<void>();

const started = languageServiceWanted.then(async () => {
  const create = wrap<typeof CellTypes>(new TypesWorker({ name: 'types' }));
  return new create((await import('virtual:api-types')).default);
});
// An editor works without it, and each question meets the failure again.
started.catch(() => {});

let told: readonly Cell[] | undefined;

/** Asks about a code cell as it is now, once the service is wanted. There is no answer if the cell has gone by then. */
export async function askTypes<T>(id: string, ask: (types: Remote<CellTypes>) => Promise<T>): Promise<T | undefined> {
  try {
    const types = await started;
    const cells = editedCells.get();
    if (!cells.some((cell) => cell.id === id && cell.kind === 'code')) return undefined;
    const telling = cells !== told && types.setCells((told = cells));
    return (await Promise.all([ask(types), telling]))[0];
  } catch (error) {
    console.warn('TypeScript gave no answer.', error);
    return undefined;
  }
}
