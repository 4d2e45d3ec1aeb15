import type { Logical } from '../logical.ts';
import { pushDownFilters } from './push-down-filters.ts';
import { reorderJoins } from './reorder-joins.ts';
import { useTopK } from './top-k.ts';

/** Moves filters, joins and limits. The order matters: joins are ordered by the filters that were pushed into them. */
export function rearrange(node: Logical): Logical {
  return useTopK(reorderJoins(pushDownFilters(node)));
}
