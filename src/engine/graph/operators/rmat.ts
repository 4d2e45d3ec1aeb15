// Graph500's R-MAT: an edge picks one quadrant of the adjacency matrix after another, each giving a bit of both its
// ends. Method: Chakrabarti, Zhan and Faloutsos, 2004.
import { fillRandomWords } from '../../core/common/random.ts';

/** The cumulative probabilities of the quadrants, as the least random word above each, with its sign bit flipped. */
const [TOP_LEFT, TOP, NOT_BOTTOM_RIGHT] = [0.57, 0.76, 0.95].map((share) => Math.ceil(share * 2 ** 32) ^ (1 << 31));

/** Few enough that their random words stay in the cache. */
const EDGES_AT_ONCE = 256;

/** Fills the arrays with edges among `2 ** scale` vertices, and advances `state`, which is that of `sfc32`. */
export function drawRmatEdges(state: Int32Array, scale: number, sources: Int32Array, targets: Int32Array): void {
  const [topLeft, top, notBottomRight] = [TOP_LEFT | 0, TOP | 0, NOT_BOTTOM_RIGHT | 0];
  const words = new Int32Array(EDGES_AT_ONCE * scale);
  for (let first = 0; first < sources.length; first += EDGES_AT_ONCE) {
    const last = Math.min(sources.length, first + EDGES_AT_ONCE);
    fillRandomWords(state, words.subarray(0, (last - first) * scale));
    for (let edge = first, next = 0; edge < last; edge++) {
      let source = 0;
      let target = 0;
      for (let bit = 0; bit < scale; bit++) {
        const chance = words[next++] ^ (1 << 31);
        const isBottom = +(chance >= top);
        source = (source << 1) | isBottom;
        target = (target << 1) | (+(chance >= topLeft) ^ isBottom ^ +(chance >= notBottomRight));
      }
      sources[edge] = source;
      targets[edge] = target;
    }
  }
}
