import { Column } from '../../../api/dataframe/column/column.ts';
import { expressionOf, here } from '../../../api/dataframe/column/expressions.ts';
import { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { checkRowsFit } from '../../../api/dataframe/read-rows.ts';
import { registerFunction } from '../../../api/dataframe/udf-registration.ts';
import { planOf } from '../../../api/session/plan-handle.ts';
import { checkArgument, is } from '../../../engine/core/common/options.ts';
import { payloadOf } from '../../../engine/core/driver/payload.ts';
import type { Annotations } from '../../../engine/data/columns/annotations.ts';
import { defaultPartitionCount, evenRanges } from '../../../engine/data/columns/partitioning.ts';
import type { DataType, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import type { PythonFunction } from '../../../engine/python/functions.ts';
import { packBatch } from '../../../engine/python/packed-batch.ts';
import type { RddPlan } from '../../../engine/rdd/lowered.ts';
import { packetsOfTable, tableOfPackets } from '../../../engine/rdd/table-packets.ts';
import { collectRows, takeRows } from '../../../engine/sql/operators/actions.ts';
import { localTable } from '../../../engine/sql/physical/local-table.ts';
import { call, literal, type Expression, type UdfDefinition } from '../../../engine/sql/syntax/ast.ts';
import { expressionText } from '../../../engine/sql/syntax/expression-text.ts';
import { declaredAnnotations } from '../../../engine/sql/syntax/parse-type.ts';
import { parseTypeOrSchemaText } from '../../../engine/sql/syntax/parse.ts';
import { Reference } from '../bridge/wire.ts';
import type { CallContext } from './context.ts';

function udfCall(udf: UdfDefinition, args: Expression[]): Expression {
  return { kind: 'udf', ...udf, args, place: here() };
}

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

    collect(frame: DataFrame, limit: number | null): Promise<Uint8Array[]> {
      if (limit !== null) checkArgument('The number of rows', limit, is.integer(0));
      const action = limit === null ? collectRows([planOf(frame)], null) : takeRows([planOf(frame)], limit);
      return session.run(action, (table, heap) => {
        checkRowsFit(table, heap);
        return table.partitions.filter(({ rows }) => rows > 0).map((batch) => packBatch(heap, batch, table.schema));
      });
    },

    toPackets: (frame: DataFrame) => new Reference(packetsOfTable([planOf(frame)], { method: 'rdd' })),

    fromPackets: (packets: RddPlan, schema: Schema, annotations: Annotations[]) =>
      new DataFrame(session, tableOfPackets([packets], { method: 'toDF', schema, annotations })),

    defineUdf: (
      name: string,
      python: PythonFunction,
      returns: DataType,
      annotations: Annotations,
      isDeterministic: boolean,
      keywords: string[],
    ) =>
      new Reference({
        name,
        returns,
        closure: { python, annotations, isDeterministic, keywords },
      } satisfies UdfDefinition),

    callUdf: (udf: UdfDefinition, columns: Column[]) => new Column(udfCall(udf, columns.map(expressionOf))),

    /** An aggregate, whose one argument has the columns' values in all the rows of a group. */
    callUdfOnGroups(udf: UdfDefinition, columns: Column[]): Column {
      const args = columns.map(expressionOf);
      const operand = udfCall(udf, [call('collect_list', [call('struct', args)], here())]);
      return new Column({ kind: 'alias', operand, names: [expressionText(udfCall(udf, args))] });
    },

    registerUdf: (udf: UdfDefinition) => registerFunction(session, udf),
  };
}
