import { defaultPartitionCount } from '../../data/columns/partitioning.ts';
import { mix32 } from '../../data/columns/scratch.ts';
import { mixedModulo, pairWord, unmixedPairHash } from './spark-hashes.ts';

export const STRATEGY_NAMES = [
  'EdgePartition1D',
  'EdgePartition2D',
  'RandomVertexCut',
  'CanonicalRandomVertexCut',
  'DegreeBasedHashing',
  'BlockPartition2D',
] as const;

export type StrategyName = (typeof STRATEGY_NAMES)[number];

export interface Partitioning {
  strategy: StrategyName;
  count: number;
}

export const MAX_EDGE_PARTITIONS = 1024;

/** One list of edges, and what is known about each vertex of the graph. */
export interface Placement {
  sources: Int32Array;
  targets: Int32Array;
  keys: Int32Array;
  /** Only for a strategy that `needsDegrees`. */
  degrees: Int32Array;
  /** The output: each edge's partition. */
  places: Uint16Array;
}

/** From the two halves of a vertex's id, and the number of the short run of consecutive vertices that it is in. */
export type KeyOf = (high: number, low: number, block: number) => number;

/** The costly part of a hash is taken once for each vertex, as its key, and only the rest for each edge. */
interface Strategy {
  needsDegrees?: true;
  keyOf: KeyOf;
  place(placement: Placement): void;
}

function bySource(count: number): Strategy {
  return {
    keyOf: (high, low) => mixedModulo(high, low, count),
    place({ sources, keys, places }) {
      for (let i = 0; i < places.length; i++) places[i] = keys[sources[i]];
    },
  };
}

/** A grid: the source picks the column and the target the row. Unless `count` is a square, the last column is short. */
function byGrid(count: number, hashed: 'id' | 'block'): Strategy {
  const columns = Math.ceil(Math.sqrt(count));
  const rows = Math.ceil(count / columns);
  const lastRows = count - rows * (columns - 1);
  return {
    // From the lowest bit: a target's row in a full column (8 bits) and in the last (8), which of those a source's
    // column asks for as a shift (4), and where that column starts.
    keyOf(high, low, block) {
      const mixed = hashed === 'id' ? mixedModulo(high, low, count * rows * lastRows) : mix32(block + 1) >>> 2;
      const column = columns * columns === count ? mixed % columns : Math.floor((mixed % count) / rows);
      const shift = column === columns - 1 ? 8 : 0;
      return ((column * rows) << 20) | (shift << 16) | ((mixed % lastRows) << 8) | (mixed % rows);
    },
    place({ sources, targets, keys, places }) {
      for (let i = 0; i < places.length; i++) {
        const source = keys[sources[i]];
        places[i] = (source >> 20) + ((keys[targets[i]] >> ((source >> 16) & 15)) & 255);
      }
    },
  };
}

function byPair(count: number, canonical: boolean): Strategy {
  return {
    keyOf: pairWord,
    place({ sources, targets, keys, places }) {
      for (let i = 0; i < places.length; i++) {
        const first = canonical ? Math.min(sources[i], targets[i]) : sources[i];
        const second = canonical ? Math.max(sources[i], targets[i]) : targets[i];
        places[i] = Math.abs(mix32(unmixedPairHash(keys[first], keys[second])) % count);
      }
    },
  };
}

/** An edge goes with its end of lower degree, so that only hubs are cut. Method: Xie, Yan, Li and Zhang, 2014. */
function byLowerDegree(count: number): Strategy {
  return {
    needsDegrees: true,
    keyOf: (high, low) => (mix32(pairWord(high, low)) >>> 1) % count,
    place({ sources, targets, keys, degrees, places }) {
      for (let i = 0; i < places.length; i++) {
        places[i] = keys[degrees[sources[i]] < degrees[targets[i]] ? sources[i] : targets[i]];
      }
    },
  };
}

export function strategyOf({ strategy, count }: Partitioning): Strategy {
  switch (strategy) {
    case 'EdgePartition1D':
      return bySource(count);
    case 'EdgePartition2D':
      return byGrid(count, 'id');
    case 'BlockPartition2D':
      return byGrid(count, 'block');
    case 'RandomVertexCut':
      return byPair(count, false);
    case 'CanonicalRandomVertexCut':
      return byPair(count, true);
    case 'DegreeBasedHashing':
      return byLowerDegree(count);
  }
}

const EDGES_PER_PARTITION = 2 ** 19;
const MAX_DEFAULT_PARTITIONS = 64;

/**
 * A grid needs few mirrors and no count of degrees. GraphX's own sees only the lowest bits of an id when its side is a
 * power of two, so that ids which are all even would leave most partitions empty. bench/suites/graph.ts compares them.
 */
export function defaultPartitioning(edges: number): Partitioning {
  const count = Math.min(MAX_DEFAULT_PARTITIONS, defaultPartitionCount(edges, EDGES_PER_PARTITION));
  return { strategy: 'BlockPartition2D', count };
}
