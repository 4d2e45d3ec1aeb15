import { Column } from '../../../api/dataframe/column/column.ts';
import { here } from '../../../api/dataframe/column/expressions.ts';
import { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { checkRowsFit } from '../../../api/dataframe/read-rows.ts';
import { planOf } from '../../../api/session/plan-handle.ts';
import { checkArgument, is } from '../../../engine/core/common/options.ts';
import { payloadOf } from '../../../engine/core/driver/payload.ts';
import type { Annotations } from '../../../engine/data/columns/annotations.ts';
import { defaultPartitionCount, evenRanges } from '../../../engine/data/columns/partitioning.ts';
import type { DataType, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { packBatch } from '../../../engine/python/packed-batch.ts';
import { collectRows, takeRows } from '../../../engine/sql/operators/actions.ts';
import { localTable } from '../../../engine/sql/physical/local-table.ts';
import { literal } from '../../../engine/sql/syntax/ast.ts';
import { declaredAnnotations } from '../../../engine/sql/syntax/parse-type.ts';
import { parseTypeOrSchemaText } from '../../../engine/sql/syntax/parse.ts';
import type { CallContext } from './context.ts';

/** The kernel's end of `_kindling/values`. */
export function valueCalls({ session }: CallContext): Record<string, unknown> {
  return {
    literal: (value: Value, type: DataType) => new Column(literal(value, type, here())),

    parseType(text: string): [DataType, Annotations] {
      const type = parseTypeOrSchemaText(text);
      return [type, declaredAnnotations(type)];
    },

    partitionBoundaries: (rows: number) => [0, ...evenRanges(rows, defaultPartitionCount(rows)).map(({ end }) => end)],

    createFrame(schema: Schema, annotations: Annotations[], batches: [rows: number, packed: Uint8Array][]): DataFrame {
      const parts = batches.map(([rows, packed]) => ({ rows, columns: payloadOf(packed) }));
      return new DataFrame(session, localTable([], { schema, parts, isPacked: true, annotations }));
    },

    collect(frame: DataFrame, limit: number | null): Promise<[Schema, Uint8Array[]]> {
      if (limit !== null) checkArgument('The number of rows', limit, is.integer(0));
      const action = limit === null ? collectRows([planOf(frame)], null) : takeRows([planOf(frame)], limit);
      return session.run(action, (table, heap) => {
        checkRowsFit(table, heap);
        return [table.schema, table.partitions.filter(({ rows }) => rows > 0).map((batch) => packBatch(heap, batch))];
      });
    },

    notify: (message: string) => session.notify(message),
  };
}
