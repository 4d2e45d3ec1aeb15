import { WORD, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';

// @inline
function findRoot(parents: usize, start: usize): usize {
  let vertex = start;
  for (let parent = wordAt(parents, vertex); parent !== vertex; parent = wordAt(parents, vertex)) {
    const grandparent = wordAt(parents, parent);
    // A plain write is safe here: the vertex will never be a root again, and any ancestor will do as its parent.
    if (grandparent !== parent) setWord(parents, vertex, grandparent);
    vertex = grandparent;
  }
  return vertex;
}

/** Returns a vertex at or near the root of the joined tree. */
function unite(parents: usize, u: usize, v: usize): usize {
  while (true) {
    const first = findRoot(parents, u);
    const second = findRoot(parents, v);
    const lesser = min(first, second);
    const greater = max(first, second);
    if (lesser === greater || atomic.cmpxchg<u32>(parents + greater * WORD, greater, lesser) === greater) return lesser;
  }
}

export function plantRoots(first: usize, last: usize, parents: usize): void {
  for (let vertex = first; vertex < last; vertex++) setWord(parents, vertex, vertex);
}

export function copyParents(count: usize, vertices: usize, parents: usize, copies: usize): void {
  for (let local: usize = 0; local < count; local++) setWord(copies, local, wordAt(parents, wordAt(vertices, local)));
}

/**
 * Joins the two ends of each edge to a partition's targets `first` up to `last`. `ancestors` holds an ancestor of each
 * local source, which spares most edges any look at the shared forest.
 */
export function uniteEnds(
  first: usize,
  last: usize,
  targets: usize,
  offsets: usize,
  localSources: usize,
  parents: usize,
  ancestors: usize,
): void {
  for (let target = first, edge = wordAt(offsets, first); target < last; target++) {
    let root = wordAt(parents, wordAt(targets, target));
    for (const end = wordAt(offsets, target + 1); edge < end; edge++) {
      const local = wordAt(localSources, edge);
      if (wordAt(ancestors, local) === root) continue;
      root = unite(parents, wordAt(ancestors, local), root);
      setWord(ancestors, local, root);
    }
  }
}

export function labelByRoot(start: usize, end: usize, parents: usize, labels: usize): void {
  for (let vertex = start; vertex < end; vertex++) setWord(labels, vertex, findRoot(parents, vertex));
}
