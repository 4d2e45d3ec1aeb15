import { columnReader } from '../../engine/data/columns/read.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { summarizeColumn } from '../../engine/sql/browse/column-summary.ts';
import { browsed, pageOfRows } from '../../engine/sql/browse/pages.ts';
import { spreadsheet } from '../../engine/sql/browse/spreadsheet.ts';
import { toBlob } from '../files/save.ts';
import type { Responder } from '../outputs/questions.ts';

/** Answers for a displayed DataFrame. `sources` names the data that it was showing then. */
export function answersFromFrame(frame: Plan<Table>, sources: string): Responder {
  // With no line of its own, what is kept for browsing never crowds out what a cell's line has kept.
  const table = { ...browsed([frame], sources), site: undefined };
  return {
    rows: (request, run) =>
      run(pageOfRows([table], request), ({ schema, pieces }, heap) =>
        pieces.flatMap(({ batch, from, to }) => {
          const readers = schema.map(({ type }, i) => columnReader(heap, batch.columns[i], type));
          return Array.from({ length: to - from }, (_, i) => readers.map((valueAt) => valueAt(from + i)));
        }),
      ),
    summary: (request, run) => run({ ...summarizeColumn([table], request), isTransient: true }, (summary) => summary),
    csv: (request, run) => run(spreadsheet([table], request), toBlob),
  };
}
