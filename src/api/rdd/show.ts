import { inspect } from 'node-inspect-extracted';
import { take } from '../../engine/rdd/actions.ts';
import type { RddPlan } from '../../engine/rdd/lowered.ts';
import type { PlanOutput } from '../outputs/output.ts';
import { answering } from '../outputs/questions.ts';
import { decodeAll } from './decode-records.ts';
import { describeLineage, lineageOf } from './lineage.ts';

const TITLE = 'RDD, not computed until an action such as take(10) or collect()';

/** Its lineage, and its first records if the reader asks for them. */
export function showRdd(plan: RddPlan): PlanOutput {
  const text = `${TITLE}\n${describeLineage(plan)}`;
  return answering(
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
