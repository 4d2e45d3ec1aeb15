import { createContext } from 'react';

/** Of the sample that a cell's outputs come from, if any. */
export const SampleFraction = createContext<number | undefined>(undefined);
