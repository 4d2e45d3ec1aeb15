import { createContext, useContext } from 'react';
import type { Language } from '../../../notebook/cell.ts';
import type { NotebookRunner } from '../../../notebook/runner/notebook-runner.ts';

export type Ask = NotebookRunner['ask'];

export const AskContext = createContext<Ask | undefined>(undefined);

/** Undefined where there is no kernel to ask, as in a report. */
export function useAsk(): Ask | undefined {
  return useContext(AskContext);
}

/** False in a report, which is a single file with no worker scripts. */
export const HasWorkers = createContext(false);

/** The fraction of the sample that a cell's outputs come from, if any. */
export const SampleFraction = createContext<number | undefined>(undefined);

/** Adds a cell in `language` below the output's own, and runs it. Undefined in a report. */
export const AddCell = createContext<{ language: Language; add(source: string): void } | undefined>(undefined);
