import { buildPlan } from '../../../api/dataframe/build-plan.ts';
import type { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { planOf } from '../../../api/session/plan-handle.ts';
import type { Session } from '../../../api/session/session.ts';
import { saveFolder } from '../../../api/write/save.ts';
import {
  codecOf,
  modeOf,
  PARQUET_RULES,
  TEXT_RULES,
  type ParquetWriteOptions,
} from '../../../api/write/table-options.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { assignColumns } from '../../../engine/sql/operators/assignment.ts';
import { badOption, takeOptions, type SparkFormat, type SparkOptions } from '../../../io/files/spark/options.ts';
import { TEXT_WRITERS, WRITE_OPTION_READERS, writeParquetLikeSpark } from '../../../io/files/write/write-like-spark.ts';
import { emptyCopy } from '../../../io/tables/operators/catalog.ts';
import { saveTable, type SaveMode } from '../../../io/tables/operators/save.ts';

interface Write {
  format: SparkFormat;
  name: string;
  mode: SaveMode;
  partitionBy: string[];
  options: SparkOptions;
}

/** Steps that leave each row in its partition. */
const NARROW_STEPS = ['select', 'filter', 'withColumns', 'withColumnsRenamed', 'drop', 'toDF'];

/** Spark merges small partitions unless a program names their number, so only then does each get a file here. */
function hasChosenPartitions(rows: Plan): boolean {
  let plan = rows;
  while (NARROW_STEPS.includes(plan.operator)) [plan] = plan.inputs;
  const { partitions, shuffle } = (plan.options ?? {}) as { partitions?: number; shuffle?: boolean };
  return plan.operator === 'repartition' && partitions !== undefined && shuffle === true;
}

export function writerCalls(session: Session): Record<string, unknown> {
  return {
    write(rows: DataFrame, { format, name, mode, partitionBy, options: given }: Write): Promise<void> {
      const [taken, options] = takeOptions(given, 'codec', 'compression', 'encoding', 'partitionOverwriteMode');
      const { codec, compression = codec, encoding, partitionOverwriteMode } = taken;
      const rules = format === 'parquet' ? PARQUET_RULES : TEXT_RULES;
      for (const [option, rule, value] of [
        ['compression', rules.compression, compression],
        ['encoding', TEXT_RULES.encoding, encoding],
        ['partitionOverwriteMode', rules.partitionOverwriteMode, partitionOverwriteMode],
      ] as const)
        if (value !== undefined && !rule.accepts(value))
          throw badOption(`write.${format}`, option, rule.expected, value);
      WRITE_OPTION_READERS[format](options);

      const chosen = { mode, partitionBy, partitionOverwriteMode, compression } as ParquetWriteOptions;
      const input = planOf(rows);
      const { timeZone } = session.settings;
      const layout = { partitionBy, isFolder: true, hasParts: hasChosenPartitions(input), timeZone };
      const plan =
        format === 'parquet'
          ? writeParquetLikeSpark([input], { ...layout, isGzipped: false, codec: codecOf(chosen) })
          : TEXT_WRITERS[format]([input], { ...layout, isGzipped: compression?.toLowerCase() === 'gzip', options });
      return saveFolder(session, plan, name, modeOf(chosen, session.settings));
    },

    /** Columns go by position, as in SQL's INSERT. */
    async insertInto(rows: DataFrame, name: string, overwrites: boolean): Promise<void> {
      const inputs = [planOf(rows), emptyCopy([], { name })];
      const assigned = buildPlan(session, assignColumns, inputs, { table: name, columns: undefined });
      await session.run(saveTable([assigned], { name, mode: overwrites ? 'overwrite' : 'append' }));
    },
  };
}
