import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { replaceAll } from '../../engine/core/common/nested-values.ts';
import type { Expression } from '../../engine/sql/syntax/ast.ts';
import { postOrder } from '../../engine/core/plan/traversal.ts';
import { isCurrentTime } from '../translator/sql/expressions.ts';

export interface Write {
  name: string;
  plan: Plan;
  /** The cell that was running. */
  cell: string | undefined;
}

/** Where two passes differ: in a step of a write, or in whether a write is made at all. */
export interface Difference {
  site?: Site;
  kind: 'step' | 'write';
}

function variesBetweenPasses(part: object): part is Expression {
  const expression = part as Expression;
  if (expression.kind === 'call') return /^rand(om|n)?$/.test(expression.name);
  return isCurrentTime(expression) || ('kind' in part && 'origin' in part) || ('seed' in part && 'low' in part);
}

/** Leaves out plan ids, the current time and generated seeds, which differ between passes of the same job. */
function canonicalFingerprint({ operator, options, inputs }: Plan): string {
  const canonical = replaceAll(options, variesBetweenPasses, (part) =>
    part.kind === 'call' || part.kind === 'alias' ? part.kind : { ...part, origin: null, seed: null },
  );
  return fingerprint([operator, canonical, inputs.length]);
}

/** A write that `other` lacks counts as a difference only if its cell finished in that pass. */
export function differencesBetween(
  reference: readonly Write[],
  other: readonly Write[],
  doneCells: readonly string[],
): Difference[] {
  const found: Difference[] = [];
  const named = (writes: readonly Write[], name: string): Plan | undefined =>
    writes.find((write) => write.name === name)?.plan;
  const pairs = new Map<Plan, Plan>();
  for (const { name, plan, cell } of reference) {
    const counterpart = named(other, name);
    if (counterpart) pairs.set(plan, counterpart);
    else if (cell && doneCells.includes(cell)) found.push({ site: plan.site, kind: 'write' });
  }
  for (const { name, plan } of other) if (!named(reference, name)) found.push({ site: plan.site, kind: 'write' });
  const pending = [...pairs];
  const seen = new Set<string>();
  for (const [a, b] of pending) {
    if (seen.size === seen.add(`${a.id} ${b.id}`).size) continue;
    if (canonicalFingerprint(a) !== canonicalFingerprint(b)) {
      // If one plan has more steps, as from a loop, report the site of the extra step.
      const isLonger = a.operator !== b.operator && postOrder([b]).length > postOrder([a]).length;
      found.push({ site: (isLonger ? b : a).site, kind: 'step' });
    }
    if (a.operator === b.operator) a.inputs.forEach((input, i) => b.inputs[i] && pending.push([input, b.inputs[i]]));
  }
  return found;
}
