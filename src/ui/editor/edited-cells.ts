import type { Cell } from '../../notebook/cell.ts';
import { Store } from '../common/store.ts';

/** The open notebook's cells, for the editors, which load later and live outside React. */
export const editedCells = new Store<readonly Cell[]>([]);
