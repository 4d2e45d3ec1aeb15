import { fieldsOf, inferType } from '../../engine/columns/data-types.ts';
import { defaultPartitionCount, evenRanges } from '../../engine/columns/partitioning.ts';
import { fromJavaScript } from '../../engine/columns/values.ts';
import { localTable } from '../../engine/sql/local-table.ts';
import type { Session } from '../session.ts';
import { DataFrame, type Row } from './dataframe.ts';

export function createDataFrame(session: Session, rows: readonly Row[]): DataFrame {
  const schema = fieldsOf(inferType(rows));
  const parts = evenRanges(rows.length, defaultPartitionCount(rows.length)).map(({ start, end }) => ({
    rows: end - start,
    columns: schema.map(({ name, type }) => rows.slice(start, end).map((row) => fromJavaScript(row[name], type))),
  }));
  return new DataFrame(session, localTable([], { schema, parts }));
}
