// The partition strategies, which assign each edge to a partition. Ids are hashed as two 32-bit halves.
import { absorbWord, scrambleWord, mix32 } from '../../core/common/murmur.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { partitionKernels } from './kernels.ts';

const WORD = 2 ** 32;

/** A non-negative remainder, exact below 2^52. It avoids `%`, which is a slow call on doubles. */
function modulo(value: number, modulus: number): number {
  return (value - Math.floor(value / modulus) * modulus) | 0;
}

/** GraphX's `abs(id * 1125899906842597) % modulus`, where the product wraps at 64 bits. `modulus` is at most 2^20. */
function mixedModulo(high: number, low: number, modulus: number): number {
  // The multiplier is 2^50 - 27.
  const lowProduct = -27 * (low >>> 0);
  const carry = Math.floor(lowProduct / WORD);
  const productHigh = ((low << 18) - Math.imul(high, 27) + carry) | 0;
  const productLow = lowProduct - carry * WORD;
  const residue = modulo(modulo(productHigh, modulus) * WORD + productLow, modulus);
  return productHigh < 0 && residue > 0 ? modulus - residue : residue;
}

/** What one id contributes to the hash of a pair. */
function pairWord(high: number, low: number): number {
  return scrambleWord(high === low >> 31 ? low : high ^ low);
}

const HASH_OF_TUPLE2 = -1778623094;
const PAIR_SEED = absorbWord(0xcafebabe | 0, scrambleWord(HASH_OF_TUPLE2));

/** Scala 2.13's hash of a pair, before the finaliser of MurmurHash3. */
function unmixedPairHash(firstWord: number, secondWord: number): number {
  return absorbWord(absorbWord(PAIR_SEED, firstWord), secondWord) ^ 2;
}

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
interface Placement {
  /** All the arrays lie in it. */
  heap: Heap;
  sources: Int32Array;
  targets: Int32Array;
  /** Vertex v has the key `keys[v >> blockBits]`. */
  keys: Int32Array;
  blockBits: number;
  /** Only for a strategy that `needsDegrees`. */
  degrees: Int32Array;
  /** The output: each edge's partition. */
  partitionIds: Uint16Array;
}

/** Computes a vertex's key from the two halves of its id, and the number of its block of consecutive vertices. */
export type KeyOf = (high: number, low: number, block: number) => number;

/**
 * The costly part of the hash is computed once for each vertex, as its key. Only the rest is computed for each edge.
 */
interface Strategy {
  needsDegrees?: true;
  /** Whether a block of consecutive vertices shares one key, whatever their ids. Otherwise `blockBits` is 0. */
  keysBlocks?: boolean;
  keyOf: KeyOf;
  place(placement: Placement): void;
}

function bySource(count: number): Strategy {
  return {
    keyOf: (high, low) => mixedModulo(high, low, count),
    place({ sources, keys, partitionIds }) {
      for (let i = 0; i < partitionIds.length; i++) partitionIds[i] = keys[sources[i]];
    },
  };
}

/** A grid: the source picks the column and the target the row. Unless `count` is a square, the last column is short. */
function byGrid(count: number, hashed: 'id' | 'block'): Strategy {
  const columns = Math.ceil(Math.sqrt(count));
  const rows = Math.ceil(count / columns);
  const lastRows = count - rows * (columns - 1);
  return {
    keysBlocks: hashed === 'block',
    // The key's fields, from the lowest bit: the vertex's row in a full column (8 bits), its row in the last column
    // (8), the shift that selects which of a target's two rows to use when this vertex is the source (4), and the first
    // partition of this vertex's column.
    keyOf(high, low, block) {
      const mixed = hashed === 'id' ? mixedModulo(high, low, count * rows * lastRows) : mix32(block + 1) >>> 2;
      // In a square grid GraphX gives a vertex the same column as row. For blocks, that would put every edge between
      // nearby vertices on the diagonal.
      const isDiagonal = hashed === 'id' && columns * columns === count;
      const column = isDiagonal ? mixed % columns : Math.floor((mixed % count) / rows);
      const shift = column === columns - 1 ? 8 : 0;
      return ((column * rows) << 20) | (shift << 16) | ((mixed % lastRows) << 8) | (mixed % rows);
    },
    place({ heap, sources, targets, keys, blockBits, partitionIds }) {
      const arrays = [sources, targets, keys, partitionIds].map(({ byteOffset }) => byteOffset);
      partitionKernels(heap).placeInGrid(partitionIds.length, blockBits, ...arrays);
    },
  };
}

function byPair(count: number, canonical: boolean): Strategy {
  return {
    keyOf: pairWord,
    place({ sources, targets, keys, partitionIds }) {
      for (let i = 0; i < partitionIds.length; i++) {
        const first = canonical ? Math.min(sources[i], targets[i]) : sources[i];
        const second = canonical ? Math.max(sources[i], targets[i]) : targets[i];
        partitionIds[i] = Math.abs(mix32(unmixedPairHash(keys[first], keys[second])) % count);
      }
    },
  };
}

/** An edge goes with its end of lower degree, so that only hubs are cut. Method: Xie, Yan, Li and Zhang, 2014. */
function byLowerDegree(count: number): Strategy {
  return {
    needsDegrees: true,
    keyOf: (high, low) => (mix32(pairWord(high, low)) >>> 1) % count,
    place({ sources, targets, keys, degrees, partitionIds }) {
      for (let i = 0; i < partitionIds.length; i++) {
        partitionIds[i] = keys[degrees[sources[i]] < degrees[targets[i]] ? sources[i] : targets[i]];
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

const EDGES_PER_PARTITION = 2 ** 18;
const MAX_DEFAULT_SIDE = 8;

/**
 * The default is a grid, which needs few mirrors and no degrees. It is not GraphX's `EdgePartition2D`, which uses only
 * the lowest bits of an id when the grid's side is a power of two, so that all-even ids would leave most partitions
 * empty. bench/suites/graph.ts compares them.
 */
export function defaultPartitioning(edges: number): Partitioning {
  // A square has the fewest mirrors, and an even side keeps two or four executors equally busy.
  const side = 2 * Math.max(1, Math.ceil(Math.sqrt(edges / EDGES_PER_PARTITION) / 2));
  return { strategy: 'BlockPartition2D', count: Math.min(MAX_DEFAULT_SIDE, side) ** 2 };
}
