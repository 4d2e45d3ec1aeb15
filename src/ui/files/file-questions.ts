import { Store } from '../common/store.ts';
import type { FileImport } from './plan-imports.ts';

/** The files that wait for the import view, which shows the first. */
export const filesToImport = new Store<FileImport[]>([]);

/** A name that is taken by other contents, and a free one for keeping both. */
export interface Clash {
  name: string;
  freeName: string;
}

export type ClashAnswer = 'replace' | 'keep-both' | 'cancel';

export interface ClashQuestion {
  clashes: Clash[];
  answer(answer: ClashAnswer): void;
}

export const clashQuestion = new Store<ClashQuestion | undefined>(undefined);
