// Spark's settings, as a PySpark program sees them. Those that cannot change a result are kept and given back. One that
// can is followed, or else refused by name.
import { SETTINGS, type Settings } from '../../../api/session/settings.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { MAX_PARTITIONS } from '../../../engine/data/columns/partitioning.ts';
import type { SparkRules } from '../../../engine/sql/spark-rules.ts';

const SHUFFLE_PARTITIONS = 'spark.sql.shuffle.partitions';
const ADAPTIVE = 'spark.sql.adaptive.enabled';
const COALESCES = 'spark.sql.adaptive.coalescePartitions.enabled';
const BROADCAST_THRESHOLD = 'spark.sql.autoBroadcastJoinThreshold';

const USE_TRY = 'Use try_cast, try_divide and the other try_ functions to get null in place of an error.';
const LEAVE_OUT = 'Leave it out.';

/** The one value that each of these has here. */
const FIXED = new Map<string, [value: string, advice: string]>([
  ['spark.sql.ansi.enabled', ['true', USE_TRY]],
  ['spark.sql.storeAssignmentPolicy', ['ANSI', 'Cast the values before they are inserted.']],
  ['spark.sql.caseSensitive', ['false', 'Give the columns names that differ in more than their case.']],
  [
    'spark.sql.legacy.timeParserPolicy',
    ['CORRECTED', "Make the pattern match the whole text, as 'M/d/yyyy H:mm' does for one or two digits."],
  ],
  ['spark.sql.crossJoin.enabled', ['true', LEAVE_OUT]],
  ['spark.sql.mapKeyDedupPolicy', ['EXCEPTION', 'Remove the repeated keys first.']],
  ['spark.sql.timestampType', ['TIMESTAMP_LTZ', 'Cast to timestamp_ntz.']],
  ['spark.sql.sources.default', ['parquet', 'Name the format in each read and write.']],
  ['spark.sql.execution.pyspark.binaryAsBytes', ['true', 'Convert the bytes with bytearray().']],
  ['spark.sql.files.ignoreCorruptFiles', ['false', 'Leave those files out of the read.']],
  ['spark.sql.files.ignoreMissingFiles', ['false', 'Leave those files out of the read.']],
  ['spark.sql.parquet.mergeSchema', ['false', 'Read the files apart, and join them with unionByName.']],
  ['spark.sql.parser.quotedRegexColumnNames', ['false', 'Use df.colRegex.']],
  ['spark.sql.retainGroupColumns', ['true', 'Drop the columns after the aggregation.']],
]);

/** Spark's defaults for the settings that programs read. */
const DEFAULTS = new Map([
  [SHUFFLE_PARTITIONS, '200'],
  [ADAPTIVE, 'true'],
  [COALESCES, 'true'],
  [BROADCAST_THRESHOLD, '10485760b'],
  ['spark.sql.adaptive.skewJoin.enabled', 'true'],
  ['spark.sql.catalogImplementation', 'in-memory'],
  ['spark.sql.execution.arrow.pyspark.enabled', 'false'],
  ['spark.sql.execution.pythonUDF.arrow.enabled', 'false'],
  ['spark.sql.files.maxPartitionBytes', '134217728b'],
  ['spark.sql.join.preferSortMergeJoin', 'true'],
  ['spark.sql.repl.eagerEval.enabled', 'false'],
  ['spark.sql.repl.eagerEval.maxNumRows', '20'],
  ['spark.sql.repl.eagerEval.truncate', '20'],
  ['spark.sql.warehouse.dir', 'spark-warehouse'],
]);

/** What follows `spark.sql.` in the settings that tune Spark's own planner, storage and displays. */
const TUNING =
  `adaptive. analyzer.failAmbiguousSelfJoin autoBroadcastJoinThreshold broadcastTimeout catalogImplementation cbo.
  codegen. debug. execution.arrow. execution.pyspark. execution.pythonUDF.arrow.enabled
 files.maxPartition files.minPartitionNum files.openCostInBytes hive.
  inMemoryColumnarStorage. join. maxPlanStringLength optimizer. parquet.enableVectorizedReader parquet.filterPushdown
  pivotMaxValues pyspark.jvmStacktrace. repl. shuffle. sources.bucketing. sources.parallelPartitionDiscovery. statistics.
  ui. warehouse.dir`.split(/\s+/);

function refusal(key: string, value: string, reason: string): KindlingError {
  return new KindlingError(`Kindling does not have the setting ${key}=${value}. ${reason}`, { category: 'argument' });
}

function check(key: string, value: string): void {
  const fixed = FIXED.get(key);
  if (fixed) {
    if (value.toLowerCase() !== fixed[0].toLowerCase())
      throw refusal(key, value, `It is always ${fixed[0]}. ${fixed[1]}`);
  } else if (key === SHUFFLE_PARTITIONS) {
    if (!/^0*[1-9]\d*$/.test(value.trim())) throw refusal(key, value, 'Give a whole number above 0.');
  } else if (['true', 'false'].includes(DEFAULTS.get(key) ?? '')) {
    if (!/^(true|false)$/i.test(value.trim())) throw refusal(key, value, 'Give true or false.');
  } else if (key.startsWith('spark.sql.') && !TUNING.some((prefix) => key.startsWith(`spark.sql.${prefix}`)))
    throw refusal(key, value, `It could change a result, so it is not passed over. ${LEAVE_OUT}`);
}

/** Null for a setting that has no value. */
export function getSetting(settings: Settings, key: string): string | null {
  if (SETTINGS.has(key)) return settings.get(key);
  return settings.values.get(key) ?? FIXED.get(key)?.[0] ?? DEFAULTS.get(key) ?? null;
}

export function setSetting(settings: Settings, key: string, value: string): void {
  if (SETTINGS.has(key)) return settings.set(key, value);
  check(key, value);
  settings.values.set(key, value);
}

/** Whether a program may change the setting while it runs. */
export function isModifiable(key: string): boolean {
  return SETTINGS.has(key) || (DEFAULTS.has(key) && !/catalogImplementation|warehouse/.test(key));
}

/** With adaptive execution, Spark too sizes its shuffles by the data, and the number that is set is only where it starts. */
export function sparkRulesIn(settings: Settings): SparkRules {
  const isOff = (key: string): boolean => /false/i.test(getSetting(settings, key)!);
  const stated = Math.min(MAX_PARTITIONS, Number(getSetting(settings, SHUFFLE_PARTITIONS)));
  return {
    ...((isOff(ADAPTIVE) || isOff(COALESCES)) && { shufflePartitions: stated }),
    ...(getSetting(settings, BROADCAST_THRESHOLD)!.startsWith('-') && { avoidsBroadcast: true }),
  };
}
