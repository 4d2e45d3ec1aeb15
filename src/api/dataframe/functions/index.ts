import * as basics from './basics.ts';
import { TABLE_FUNCTIONS, type TableFunctions } from './from-table.ts';
import * as spellings from './spellings.ts';

export const F: typeof basics & typeof spellings & Omit<TableFunctions, keyof typeof spellings> = Object.assign(
  {},
  TABLE_FUNCTIONS,
  basics,
  spellings,
);
