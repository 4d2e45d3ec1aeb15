import { inspect } from 'node-inspect-extracted';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { take } from '../../engine/rdd/actions.ts';
import type { RddOptions, RddPlan } from '../../engine/rdd/lowered.ts';
import type { PlanStep } from '../../engine/sql/physical/explain.ts';
import type { PlanOutput } from '../outputs/output.ts';
import { withResponder } from '../outputs/questions.ts';
import { decodeAll } from './decode-records.ts';

/** Limits the output, since a lineage that uses each step twice has exponentially many paths. */
const MAX_LINES = 200;

const SHUFFLES = ['rdd.byKey', 'rdd.repartition', 'rdd.sortByKey'];

interface LineageStep extends PlanStep {
  shufflesAbove: number;
  startsStage?: boolean;
}

function methodOf(plan: Plan): string {
  return plan.operator.startsWith('rdd.') ? (plan.options as RddOptions).method : 'DataFrame';
}

/** Whether the two operators came from one call, such as the cogroup and the pairing that make up a join. */
function isSameCall(plan: Plan, input: Plan): boolean {
  const isHelper = plan.operator === 'rdd.reshape' || input.operator !== plan.operator;
  return isHelper && methodOf(plan) === methodOf(input) && plan.site?.line === input.site?.line && !input.cached;
}

/** One step for each call, newest first, with its inputs one deeper. */
function lineageOf(root: Plan): LineageStep[] {
  const steps: LineageStep[] = [];
  const stack = [{ plan: root, depth: 0, shufflesAbove: 0, startsStage: false, isShown: false }];
  for (let entry = stack.pop(); entry; entry = stack.pop()) {
    if (steps.length >= MAX_LINES) return [...steps, { name: '…', detail: '', depth: 0, shufflesAbove: 0 }];
    const { plan, depth, shufflesAbove, startsStage, isShown } = entry;
    const detail = `${plan.site ? `at line ${plan.site.line}` : ''}${plan.cached ? ' [cached]' : ''}`.trim();
    if (!isShown) steps.push({ name: methodOf(plan), detail, depth, shufflesAbove, startsStage });
    const shuffles = SHUFFLES.includes(plan.operator);
    if (shuffles) steps.findLast((step) => step.depth === depth - Number(isShown))!.movesData = true;
    for (const input of plan.operator.startsWith('rdd.') ? plan.inputs.toReversed() : []) {
      stack.push({
        plan: input,
        depth: depth + Number(!isShown),
        shufflesAbove: shufflesAbove + Number(shuffles),
        startsStage: shuffles || (isShown && startsStage),
        isShown: isSameCall(plan, input),
      });
    }
  }
  return steps;
}

/** As in Spark, only the inputs of a shuffle are indented, and start with `+-`. */
export function describeLineage(root: Plan): string {
  const lines = lineageOf(root).map(({ name, detail, shufflesAbove, startsStage }) => {
    const indent = startsStage ? `${'   '.repeat(shufflesAbove - 1)}+- ` : '   '.repeat(shufflesAbove);
    return `${indent}${name} ${detail}`.trimEnd();
  });
  return lines.join('\n');
}

const TITLE = 'RDD, not computed until an action such as take(10) or collect()';

/** Shows an RDD's lineage. The page fetches its first records on request. */
export function showRdd(plan: RddPlan): PlanOutput {
  const text = `${TITLE}\n${describeLineage(plan)}`;
  return withResponder(
    { kind: 'plan', sections: [{ title: TITLE, steps: lineageOf(plan) }], text },
    {
      records: ({ count }, run) =>
        run(take([plan], { method: 'take', wanted: count }), (partitions, heap) =>
          decodeAll(partitions, heap, count).map((record) =>
            inspect(record, { breakLength: 120, maxStringLength: 1000 }),
          ),
        ),
    },
  );
}
