import { type Cell, viewsCreatedBy } from '../cell.ts';
import { analyzeCell } from '../typescript/compile.ts';
import { findChanges } from '../typescript/mutations.ts';
import { resources, type Access } from './protocol.ts';

const READS_VIEWS = /\.(?:sql|table)\s*[(`]/;
const WORD_OR_QUOTED_NAME = /[\p{L}\p{N}_]+|(?<=`)[^`\n]+(?=`)/gu;

/** Estimates from a cell's text what it reads and writes. It errs towards too much, and only a run is certain. */
export function outline(cell: Cell): Access {
  const { source, name } = cell;
  const mayReadViews = cell.kind === 'sql' || READS_VIEWS.test(source);
  const views = mayReadViews ? [...new Set(source.match(WORD_OR_QUOTED_NAME))].map(resources.view) : [];
  const created = viewsCreatedBy(cell).map(resources.view);
  if (cell.kind === 'sql') {
    return { reads: views, writes: name ? [resources.name(name), ...created] : created };
  }
  try {
    const { defines, reads, assigns } = analyzeCell(cell);
    return {
      reads: [...reads.map(resources.name), ...views],
      writes: [...[...defines, ...assigns, ...findChanges(cell).changed].map(resources.name), ...created],
    };
  } catch {
    // Running it shows the syntax error.
    return { reads: [], writes: [] };
  }
}
