// A dense Pregel superstep in which each source sends one number along all of its arcs, perhaps times the arc's weight,
// and numbers merge by adding. A source that sends nothing has NaN. An `arc` here is the address of its local source.
import { WORD, addToWord, doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';

/** The one number that changes nothing that it is added to. */
const NOTHING: f64 = -0.0;
const STEP: usize = 4;
const FOUR_ARCS: usize = STEP * WORD;

// The types of weight, as in pregel/kernel-send.ts. Any other is a 32-bit integer.
const NONE: usize = 0;
const F64: usize = 1;
const F32: usize = 2;

/** What `weigh` needs to find an arc's weight from its address. */
// @inline
function shiftOf(type: usize, localSources: usize, weights: usize): usize {
  return weights - (type === F64 ? 2 * localSources : localSources);
}

// @inline
function weigh(message: f64, arc: usize, type: usize, shift: usize): f64 {
  if (type === NONE) return message;
  if (type === F64) return message * load<f64>(shift + 2 * arc);
  return message * (type === F32 ? <f64>load<f32>(shift + arc) : <f64>load<i32>(shift + arc));
}

/** The messages of two neighbouring arcs. */
// @inline
function pairAt(arc: usize, messages: usize, type: usize, shift: usize): v128 {
  const sources = load<u64>(arc);
  const first = v128.load_zero<f64>(messages + ((<usize>sources) << 3));
  const pair = v128.load_lane<f64>(messages + ((<usize>(sources >> 32)) << 3), first, 1);
  if (type === NONE) return pair;
  if (type === F64) return f64x2.mul(pair, v128.load(shift + 2 * arc));
  const weights = v128.load_zero<u64>(shift + arc);
  return f64x2.mul(pair, type === F32 ? f64x2.promote_low_f32x4(weights) : f64x2.convert_low_i32x4_s(weights));
}

// @inline
function sumGroupsOf(
  first: usize,
  last: usize,
  type: usize,
  offsets: usize,
  localSources: usize,
  messages: usize,
  weights: usize,
  sums: usize,
): void {
  const shift = shiftOf(type, localSources, weights);
  const nothing = f64x2.splat(NOTHING);
  for (let target = first, arc = localSources + wordAt(offsets, first) * WORD; target < last; target++) {
    const end = localSources + wordAt(offsets, target + 1) * WORD;
    const lastFour = end - FOUR_ARCS;
    let sum = nothing;
    for (; arc < lastFour; arc += FOUR_ARCS) {
      const four = f64x2.add(pairAt(arc, messages, type, shift), pairAt(arc + 2 * WORD, messages, type, shift));
      sum = f64x2.add(sum, four);
    }
    // A branch on how many are left would mispredict, so the last four are read, and those before `arc` masked.
    const skipped = i32x4.splat(<i32>(arc - lastFour));
    const low = v128.bitselect(
      nothing,
      pairAt(lastFour, messages, type, shift),
      i32x4.gt_s(skipped, i32x4(0, 0, 4, 4)),
    );
    const high = v128.bitselect(
      nothing,
      pairAt(lastFour + 2 * WORD, messages, type, shift),
      i32x4.gt_s(skipped, i32x4(8, 8, 12, 12)),
    );
    sum = f64x2.add(sum, f64x2.add(low, high));
    setDouble(sums, target, f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1));
    arc = end;
  }
}

export function doAllSend(count: usize, messages: usize): bool {
  for (let source: usize = 0; source < count; source++) if (isNaN(doubleAt(messages, source))) return false;
  return true;
}

/** Sums the arcs of the local targets `first` up to `last`, if all sources send, but for groups within the first step. */
export function sumGroups(
  first: usize,
  last: usize,
  type: usize,
  offsets: usize,
  localSources: usize,
  messages: usize,
  weights: usize,
  sums: usize,
): void {
  while (first < last && wordAt(offsets, first + 1) < STEP) first++;
  // A constant type lets the compiler drop the tests of it.
  if (type === NONE) sumGroupsOf(first, last, NONE, offsets, localSources, messages, weights, sums);
  else if (type === F64) sumGroupsOf(first, last, F64, offsets, localSources, messages, weights, sums);
  else sumGroupsOf(first, last, type, offsets, localSources, messages, weights, sums);
}

/**
 * Moves the sums of the local targets `first` up to `last` to the front of their slots in the outbox, leaving out those
 * with no message, and returns how many messages they were made of. The word at `outboxEnd` is advanced past them.
 *
 * An arc sends only if its target has at least `targetStamp`, and one of its ends has at least `eitherStamp`. A group
 * is summed here, arc by arc, unless all of it sends and `sumGroups` has done so, which `isSummed` says.
 */
export function postSums(
  first: usize,
  last: usize,
  type: usize,
  outboxEnd: usize,
  offsets: usize,
  localSources: usize,
  messages: usize,
  weights: usize,
  sums: usize,
  receivers: usize,
  sources: usize,
  targets: usize,
  stamps: usize,
  targetStamp: usize,
  eitherStamp: usize,
  isSummed: bool,
): usize {
  const shift = shiftOf(type, localSources, weights);
  let place = first;
  let sent: usize = 0;
  for (let target = first; target < last; target++) {
    const vertex = wordAt(targets, target);
    const stamp = wordAt(stamps, vertex);
    if (stamp < targetStamp) continue;
    const needsActiveSource = stamp < eitherStamp;
    let sum = doubleAt(sums, target);
    let count = wordAt(offsets, target + 1) - wordAt(offsets, target);
    if (!isSummed || needsActiveSource || wordAt(offsets, target + 1) < STEP) {
      let arc = localSources + wordAt(offsets, target) * WORD;
      const end = arc + count * WORD;
      for (sum = NOTHING, count = 0; arc < end; arc += WORD) {
        const source = wordAt(arc, 0);
        const message = doubleAt(messages, source);
        let sends = usize(message === message);
        if (needsActiveSource) sends &= usize(wordAt(stamps, wordAt(sources, source)) >= eitherStamp);
        sum += select(weigh(message, arc, type, shift), NOTHING, sends);
        count += sends;
      }
    }
    setWord(receivers, place, vertex);
    setDouble(sums, place, sum);
    place += usize(count > 0);
    sent += count;
  }
  addToWord(outboxEnd, 0, place - first);
  return sent;
}
