/** A block is cut into `data` shards, and `parity` more are added. Any `data` of them rebuild it. */
export interface Code {
  data: number;
  parity: number;
}

/** In descending order of the space that they take. A replica is a shard that holds the whole block. */
export const POLICIES = {
  replicated: { data: 1, parity: 2 },
  'RS-3-2': { data: 3, parity: 2 },
  'RS-6-3': { data: 6, parity: 3 },
} satisfies Record<string, Code>;

export type Policy = keyof typeof POLICIES;

export const POLICY_NAMES = Object.keys(POLICIES) as Policy[];

export function shardCount(policy: Policy): number {
  return POLICIES[policy].data + POLICIES[policy].parity;
}

/** The size of each shard. It follows the block's size, so that a small table is padded by only a few bytes. */
export function shardBytes({ bytes, policy }: { bytes: number; policy: Policy }): number {
  return Math.ceil(bytes / POLICIES[policy].data);
}

/** The policy that takes the least space, of those that fit this number of nodes. */
export function cheapestPolicy(nodes: number): Policy {
  return POLICY_NAMES.findLast((policy) => shardCount(policy) <= nodes) ?? 'replicated';
}

export function isCheaper(policy: Policy, other: Policy): boolean {
  return POLICY_NAMES.indexOf(policy) > POLICY_NAMES.indexOf(other);
}

export function roleOf(policy: Policy, index: number): 'replica' | 'data' | 'parity' {
  if (policy === 'replicated') return 'replica';
  return index < POLICIES[policy].data ? 'data' : 'parity';
}

/** As in "replica 2" and "parity 1". */
export function shardLabel(policy: Policy, index: number): string {
  const role = roleOf(policy, index);
  return `${role} ${index + 1 - (role === 'parity' ? POLICIES[policy].data : 0)}`;
}
