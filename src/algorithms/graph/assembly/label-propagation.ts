import { WORD, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';

/** A table of this many labels fits in the fastest cache, and leaves most vertices' labels a slot each. */
const MIN_TABLE_SLOTS: usize = 1024;
/** A slot holds a label and its votes. */
const SLOT: usize = 2 * WORD;

/** The finaliser of MurmurHash3. */
// @inline
function mix32(word: u32): u32 {
  const first = (word ^ (word >>> 16)) * 0x85ebca6b;
  const second = (first ^ (first >>> 13)) * 0xc2b2ae35;
  return second ^ (second >>> 16);
}

/** When a vertex votes in a round, counted in sub-rounds from the start of round 1. */
// @inline
function turnOf(vertex: usize, round: i32, subRounds: i32): i32 {
  return (round - 1) * subRounds + i32(mix32(u32(vertex) ^ mix32(round)) & (subRounds - 1));
}

/** The slots of a vote table that `labels` leave half empty. */
export function voteTableSlots(labels: usize): usize {
  return max(MIN_TABLE_SLOTS, usize(4) << (31 - clz(labels | 1)));
}

/** Orders labels by their votes, and then by their priority. */
// @inline
function standing(votes: usize, priority: i32): i64 {
  return (i64(votes) << 32) + i64(priority);
}

/** The winner among `count` rivals and the vertex's `own` label. It overwrites `rivals`, and leaves `table` empty. */
// @inline
function countVotes(
  vertex: usize,
  own: usize,
  ownVotes: usize,
  synchronous: bool,
  rivals: usize,
  count: usize,
  table: usize,
): usize {
  const mask = voteTableSlots(count) * SLOT - 1;
  const salt = mix32(u32(vertex));
  let best = own;
  let bestStanding = standing(ownVotes, synchronous ? -i32(own) : 1 << 30);
  for (let i: usize = 0; i < count; i++) {
    const label = wordAt(rivals, i);
    const hash = mix32(u32(label) ^ salt);
    let slot = (usize(hash) * SLOT) & mask;
    while (i32(wordAt(table + slot, 1) > 0) & i32(wordAt(table + slot, 0) !== label)) slot = (slot + SLOT) & mask;
    const votes = wordAt(table + slot, 1) + 1;
    setWord(table + slot, 0, label);
    setWord(table + slot, 1, votes);
    setWord(rivals, i, slot);
    // Ties are broken differently at each vertex, since a shared rule would let one label flood the graph.
    const labelStanding = standing(votes, select<i32>(-i32(label), i32(hash) >> 2, synchronous));
    best = select<usize>(label, best, labelStanding >= bestStanding);
    bestStanding = max(labelStanding, bestStanding);
  }
  for (let i: usize = 0; i < count; i++) setWord(table + wordAt(rivals, i), 1, 0);
  return best;
}

/**
 * Finds the most frequent label around each of the vertices `first` up to `last` whose `turn` it is, unless no neighbour
 * has moved since its last turn. A vertex whose label that is not is appended, with the label, to the pairs in `moves`,
 * of which there are `moved`. Returns how many there are then.
 */
export function vote(
  first: usize,
  last: usize,
  moved: usize,
  turn: i32,
  subRounds: i32,
  allTouchedAt: i32,
  starts: usize,
  ends: usize,
  neighbors: usize,
  labels: usize,
  touchedAt: usize,
  moves: usize,
  rivals: usize,
  table: usize,
): usize {
  const round = turn / subRounds + 1;
  const synchronous = subRounds === 1;
  for (let vertex = first; vertex < last; vertex++) {
    const touched = max(allTouchedAt, i32(wordAt(touchedAt, vertex)));
    const isDue = i32(turnOf(vertex, round, subRounds) === turn) & i32(touched >= turnOf(vertex, round - 1, subRounds));
    if (!isDue) continue;
    const own = wordAt(labels, vertex);
    const start = wordAt(starts, vertex);
    const end = wordAt(ends, vertex);
    let count: usize = 0;
    for (let i = start; i < end; i++) {
      const label = wordAt(labels, wordAt(neighbors, i));
      setWord(rivals, count, label);
      count += usize(label !== own);
    }
    const ownVotes = end - start - count;
    if (ownVotes > count) continue;
    const best = countVotes(vertex, own, ownVotes, synchronous, rivals, count, table);
    if (best === own) continue;
    setWord(moves, 2 * moved, vertex);
    setWord(moves, 2 * moved++ + 1, best);
  }
  return moved;
}

/** Gives the vertices of `count` moves their labels. Unless `touchedAt` is 0, it notes the turn at their neighbours. */
export function applyMoves(
  count: usize,
  turn: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  labels: usize,
  touchedAt: usize,
  moves: usize,
): void {
  for (let move: usize = 0; move < count; move++) {
    const vertex = wordAt(moves, 2 * move);
    setWord(labels, vertex, wordAt(moves, 2 * move + 1));
    if (!touchedAt) continue;
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++) {
      setWord(touchedAt, wordAt(neighbors, i), turn);
    }
  }
}
