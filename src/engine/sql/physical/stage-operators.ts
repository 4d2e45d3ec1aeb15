import { groupBy } from '../../core/common/group-by.ts';
import type { StageOperator } from '../../core/events/stage-operators.ts';
import { allOf, boundText } from '../bound.ts';
import type { Logical } from '../logical.ts';
import { siteOfCondition } from '../sites.ts';
import type { Physical } from './physical.ts';

const MAX_DETAIL_CHARACTERS = 200;

/** Notes that `node` is the reason for the physical steps that were added on top of those of its children. */
export function plannedFor(node: Logical, root: Physical): Physical {
  const steps = [root];
  for (const step of steps) {
    if (step.origin) continue;
    step.origin = node;
    steps.push(...step.inputs);
  }
  return root;
}

function operatorsOf(step: Physical): StageOperator[] {
  const { name, detail, origin } = step;
  // Choosing among columns is no work.
  const isChoice =
    step.kind === 'step' && step.step.kind === 'project' && step.step.columns.every(({ kind }) => kind === 'attribute');
  if (isChoice) return [];
  if (origin?.kind !== 'filter') return [{ name, detail, site: origin?.site }];
  const byLine = groupBy(origin.conditions, (condition) => JSON.stringify(siteOfCondition(condition)));
  return Array.from(byLine.values(), (conditions) => ({
    name,
    detail: boundText(allOf(conditions)),
    site: siteOfCondition(conditions[0]),
  }));
}

/** What the monitor lists for a stage of these fused steps, which may end by writing a shuffle or a broadcast. */
export function stageOperators([first, ...steps]: Physical[], ending: Physical | undefined): StageOperator[] {
  const [source] = operatorsOf(first);
  return [
    first.kind === 'scan' ? source : { ...source, name: `Read ${source.name.toLowerCase()}` },
    ...[...steps, ...(ending ? [ending] : [])].flatMap(operatorsOf),
  ].map(({ detail = '', ...operator }) => ({
    ...operator,
    detail: detail.length > MAX_DETAIL_CHARACTERS ? `${detail.slice(0, MAX_DETAIL_CHARACTERS)}…` : detail,
  }));
}
