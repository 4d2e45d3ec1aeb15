import { expose } from 'comlink';
import { CellTypes } from './cell-types.ts';

expose(CellTypes);
