// Which line of the notebook each step of a query comes from. No task's input holds these, so they are in no block's key.
import type { Site } from '../core/common/site.ts';
import { conjunctsOf, type Bound } from './bound.ts';
import { childrenOf, type Logical } from './logical.ts';
import type { Place } from './syntax/place.ts';

/** The optimiser takes filters apart and merges them, so each condition has a site of its own. */
const conditionSites = new WeakMap<Bound, Site>();

/** The line of a part of a SQL query. A DataFrame's steps go by the line of their method, and not of their columns. */
export function siteInQuery(part: { place?: Place } | undefined): Site | undefined {
  return part?.place?.position?.within === 'query' ? part.place.site : undefined;
}

/** Gives `site` to the steps that were added on top of the located ones. */
export function locate(root: Logical, site: Site | undefined): void {
  const nodes = new Set(site ? [root] : []);
  for (const node of nodes) {
    if (node.site) continue;
    node.site = site;
    for (const child of childrenOf(node)) nodes.add(child);
    if (node.kind !== 'filter') continue;
    for (const condition of node.conditions.flatMap(conjunctsOf)) {
      conditionSites.set(condition, ('place' in condition && siteInQuery(condition)) || site!);
    }
  }
}

export function siteOfCondition(condition: Bound): Site | undefined {
  return conditionSites.get(condition) ?? ('place' in condition ? condition.place?.site : undefined);
}
