import type { Site } from '../common/site.ts';

/** One step of a stage's work, and the line that asked for it. It describes a dataset, and is no part of its key. */
export interface StageOperator {
  name: string;
  /** Such as a filter's condition or a shuffle's keys. */
  detail?: string;
  site: Site | undefined;
}

/** The first of each name from each line, so that a stage built in a loop lists no more than the loop's body. */
export function distinctOperators(operators: readonly StageOperator[]): StageOperator[] {
  const seen = new Set<string>();
  return operators.filter(({ name, site }) => {
    const key = `${name} ${site?.cell} ${site?.line}`;
    return !seen.has(key) && seen.add(key);
  });
}
