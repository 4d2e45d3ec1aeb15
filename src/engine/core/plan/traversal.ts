import type { Plan } from './plan.ts';

interface TraversalOptions {
  /** A node that fails this test is left out, and its inputs are not visited through it. */
  include?: (plan: Plan) => boolean;
  /** Visits a node's last input first. */
  rightToLeft?: boolean;
}

/** Each node once, after all its inputs. It is iterative, since a long chain would overflow the call stack. */
export function postOrder(roots: readonly Plan[], { include, rightToLeft }: TraversalOptions = {}): Plan[] {
  const visited = new Set<Plan>();
  const isPending = (plan: Plan): boolean => !visited.has(plan) && (!include || include(plan));
  const stack = roots.filter(isPending).reverse();
  for (let plan = stack.at(-1); plan; plan = stack.at(-1)) {
    const pending = plan.inputs.filter(isPending);
    if (pending.length === 0) visited.add(stack.pop()!);
    for (const input of rightToLeft ? pending : pending.reverse()) stack.push(input);
  }
  return [...visited];
}

/** Copies a plan, passing each node to `change` after its inputs. Ids are kept, since columns and pins refer to them. */
export async function mapPlan(root: Plan, change: (copy: Plan, original: Plan) => Plan | Promise<Plan>): Promise<Plan> {
  const copies = new Map<Plan, Plan>();
  for (const plan of postOrder([root], { rightToLeft: true })) {
    copies.set(plan, await change({ ...plan, inputs: plan.inputs.map((input) => copies.get(input)!) }, plan));
  }
  return copies.get(root)!;
}

/** The plan as the cells wrote it, with each checkpoint's provenance in its place. Nodes over no checkpoint are not copied. */
export function withoutCheckpoints(root: Plan): Plan {
  const written = new Map<Plan, Plan>();
  for (const plan of postOrder([root])) {
    const inputs = plan.inputs.map((input) => written.get(input)!);
    const isChanged = inputs.some((input, i) => input !== plan.inputs[i]);
    written.set(plan, plan.provenance ?? (isChanged ? { ...plan, inputs } : plan));
  }
  return written.get(root)!;
}

type FlatNode = Omit<Plan, 'inputs'> & { inputs: number[]; identity: string };

/** Stands for a node that the driver should still have, which saves copying its options again. */
type AbridgedNode = [identity: string, cached: boolean, ...inputs: number[]];

/** A plan's nodes in post-order, with inputs as positions. Structured cloning would overflow on a long nested chain. */
export type FlatPlan = (FlatNode | AbridgedNode)[];

/** Tells one node from another across messages. An id does not, since copies keep it and each thread counts from 1. */
const identities = new WeakMap<Plan, string>();
const THREAD = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
let lastIdentity = 0;

function identityOf(plan: Plan): string {
  if (!identities.has(plan)) identities.set(plan, `${THREAD}/${++lastIdentity}`);
  return identities.get(plan)!;
}

export function flattenPlan(root: Plan): FlatPlan {
  return flattenNodes(postOrder([root]), () => false);
}

/** `nodes` are in post-order. */
export function flattenNodes(nodes: Plan[], isAbridged: (plan: Plan) => boolean): FlatPlan {
  const positions = new Map<Plan, number>();
  return nodes.map((plan, position) => {
    positions.set(plan, position);
    const identity = identityOf(plan);
    const inputs = plan.inputs.map((input) => positions.get(input)!);
    return isAbridged(plan) ? [identity, plan.cached, ...inputs] : { ...plan, provenance: undefined, identity, inputs };
  });
}
