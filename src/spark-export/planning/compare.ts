import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { replaceAll } from '../../engine/core/common/nested-values.ts';
import type { Expression } from '../../engine/sql/syntax/ast.ts';
import { postOrder } from '../../engine/core/plan/traversal.ts';
import { isClockReading } from '../translator/sql/expressions.ts';

export interface Write {
  name: string;
  plan: Plan;
  /** The cell that was running. */
  cell: string | undefined;
}

/** Where two plannings part: in a step of a write, or in whether a write is made at all. */
export interface Difference {
  site?: Site;
  kind: 'step' | 'write';
}

function isIncidental(part: object): part is Expression {
  const expression = part as Expression;
  if (expression.kind === 'call') return /^rand(om|n)?$/.test(expression.name);
  return isClockReading(expression) || ('kind' in part && 'origin' in part) || ('seed' in part && 'low' in part);
}

/** Plan ids, the time and drawn seeds differ from one planning to the next, and mean nothing. */
function essenceOf({ operator, options, inputs }: Plan): string {
  const essential = replaceAll(options, isIncidental, (part) =>
    part.kind === 'call' || part.kind === 'alias' ? part.kind : { ...part, origin: null, seed: null },
  );
  return fingerprint([operator, essential, inputs.length]);
}

/** A write that `other` lacks counts only if its cell ran to its end there. */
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
    const twin = named(other, name);
    if (twin) pairs.set(plan, twin);
    else if (cell && doneCells.includes(cell)) found.push({ site: plan.site, kind: 'write' });
  }
  for (const { name, plan } of other) if (!named(reference, name)) found.push({ site: plan.site, kind: 'write' });
  const pending = [...pairs];
  const seen = new Set<string>();
  for (const [a, b] of pending) {
    if (seen.size === seen.add(`${a.id} ${b.id}`).size) continue;
    if (essenceOf(a) !== essenceOf(b)) {
      // Where one has more steps, as from a loop, those are to blame.
      const isLonger = a.operator !== b.operator && postOrder([b]).length > postOrder([a]).length;
      found.push({ site: (isLonger ? b : a).site, kind: 'step' });
    }
    if (a.operator === b.operator) a.inputs.forEach((input, i) => b.inputs[i] && pending.push([input, b.inputs[i]]));
  }
  return found;
}
