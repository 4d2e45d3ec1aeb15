import type { Plan } from '../core/plan/plan.ts';

/**
 * A plan that a PySpark program built records these, as it does its time zone. Where Kindling is more lenient than Spark,
 * or plans by the data alone, such a plan follows Spark and its settings.
 */
export interface SparkRules {
  /** The partitions of every shuffle that does not state its own. */
  shufflePartitions?: number;
  /** Joins by keys shuffle both sides, however small one is. */
  avoidsBroadcast?: boolean;
}

/** About the megabyte below which Spark's adaptive execution merges a shuffle into one partition. */
const MAX_MERGED_ROWS = 30_000;

/** The partitions of a shuffle of this many rows, where the rules decide that. */
export function partitionsByRules(rules: SparkRules | undefined, rows: number): number | undefined {
  return rules && (rules.shufflePartitions ?? (rows <= MAX_MERGED_ROWS ? 1 : undefined));
}

/** A plan that records no settings, such as an action's, has those of its first input. */
export function sparkRulesOf(root: Plan): SparkRules | undefined {
  for (let plan: Plan | undefined = root; plan; plan = plan.inputs[0]) {
    const options = plan.options as { timeZone?: string; sparkRules?: SparkRules } | null | undefined;
    if (options?.timeZone) return options.sparkRules;
  }
  return undefined;
}
