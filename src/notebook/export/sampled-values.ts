// Finds the values that a notebook computed from its data and then built into the job.
import type { Site } from '../../engine/core/common/site.ts';
import { WAYS, type Distortion } from '../../spark-export/planning/distort.ts';
import type { Difference } from '../../spark-export/planning/write-log.ts';
import type { Refusal } from '../../spark-export/translation.ts';
import type { PassOutcome } from './planning-runner.ts';

const KEEP_IN_PLAN =
  "Keep it in the plan instead: a scalar subquery, as in WHERE x > (SELECT avg(x) FROM t), or a cross join, as in df.crossJoin(df.agg(F.avg('x').as('mean'))).";

export function refuseDifference({ site, kind }: Difference, value: string): Refusal {
  return {
    site,
    message:
      kind === 'step'
        ? `This depends on ${value}, which would become a constant of the job. ${KEEP_IN_PLAN}`
        : `Whether this is written, or under what name, depends on ${value}. Write it in any case, under a fixed name, and put the condition in a filter, with a scalar subquery or a cross join.`,
  };
}

export interface ProbeContext {
  /** Runs the notebook with the results of these actions distorted. */
  replay: (actions: number[], way: Distortion['way']) => Promise<PassOutcome>;
  describe: (site: Site | undefined) => string;
}

/** Distorts all the actions' results at once, and bisects to find the actions whose results change the job. */
export async function findSampledValues(
  sites: (Site | undefined)[],
  { replay, describe }: ProbeContext,
): Promise<Refusal[]> {
  const refusals: Refusal[] = [];
  const baseline = await replay([], 'nudge');
  if (baseline.differences.length > 0) {
    const value = 'a value that changes from run to run, such as the time, a random number or an accumulator';
    refusals.push(...baseline.differences.map((difference) => refuseDifference(difference, value)));
  }
  if (!baseline.reachedWrites && baseline.failures.length > 0) {
    const [{ site, message }] = baseline.failures;
    return [
      ...refusals,
      { site, message: `An export runs the notebook several times, and the second time this failed: ${message}` },
    ];
  }
  const known = new Set(baseline.differences.map(({ site }) => describe(site)));
  const waysThatFailed = sites.map(() => 0);
  const influential = new Set<number>();

  async function probe(actions: number[], way: Distortion['way']): Promise<void> {
    if (actions.length === 0) return;
    const outcome = await replay(actions, way);
    const differences = outcome.differences.filter(({ site }) => !known.has(describe(site)));
    if (differences.length === 0 && outcome.reachedWrites) return;
    if (actions.length > 1) {
      const before = influential.size;
      await probe(actions.slice(0, actions.length >> 1), way);
      await probe(actions.slice(actions.length >> 1), way);
      // It may take two values together to change the job.
      if (influential.size === before)
        refusals.push(
          ...differences.map((found) => refuseDifference(found, 'values that the notebook computed from its data')),
        );
      return;
    }
    const [action] = actions;
    if (differences.length === 0) waysThatFailed[action]++;
    else influential.add(action);
    refusals.push(
      ...differences.map((found) =>
        refuseDifference(found, `a value computed from the data in ${describe(sites[action])}`),
      ),
    );
  }

  for (const way of WAYS)
    await probe(
      [...sites.keys()].filter((action) => !influential.has(action)),
      way,
    );
  const unclear = sites.filter((_, action) => waysThatFailed[action] === WAYS.length && baseline.reachedWrites);
  return [
    ...refusals,
    ...unclear.map((site) => ({
      site,
      message:
        'With any other result of this action, the notebook fails before it writes, so the job may depend on this one. ' +
        `If the result is only looked at, move that to a cell of its own, below the writes. If the job needs it: ${KEEP_IN_PLAN}`,
    })),
  ];
}
