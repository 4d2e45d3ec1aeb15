import { isRunnable, sameContent, type Cell } from '../cell.ts';
import { align, namesDeclaredBy, roleOf } from './align.ts';
import { joinProse, splitProse, type Part } from './paragraphs.ts';

/** A part of one side's notebook, with the part of the base that it continues, if it is not new. */
interface Traced {
  part: Part;
  base: Part | undefined;
}

/** One of the author's parts, and those of the reader's that go below it. */
interface Slot extends Traced {
  below: Part[];
}

/**
 * A three-way merge of code by the cell and of prose by the paragraph, since a section starts and ends inside prose
 * cells. What the reader wrote is always kept, and moves with the part above it. Where both sides changed a part, the
 * reader's goes below the author's, so that its definitions are the ones in force.
 */
export function mergeCells(base: readonly Cell[], authors: readonly Cell[], readers: readonly Cell[]): Cell[] {
  const baseParts = splitProse(base);
  const [theirs, mine] = [trace(baseParts, splitProse(authors)), trace(baseParts, splitProse(readers))];
  const ordered = keepsOrder(baseParts, theirs) ? inOrderOf(mine, theirs) : theirs;
  const slots = ordered.map((traced): Slot => ({ ...traced, below: [] }));
  const top = placeReadersParts(mine, slots);
  const readersParts = new Map(mine.map(({ base: original, part }) => [original, part]));
  const merged = slots.flatMap((slot, i) => {
    const { part, base: original, below } = slot;
    if (isEdited(slot)) {
      const beside = original ? below : [...(slots[i - 1]?.below ?? top), ...below];
      return beside.some((other) => sameContent(other, part)) ? below : [part, ...below];
    }
    const own = readersParts.get(original);
    return own && sameContent(own, part) ? [own, ...below] : below;
  });
  return joinProse([...top, ...merged]);
}

function trace(base: Part[], parts: Part[]): Traced[] {
  const originals = new Map(align(base, parts).map((j, i) => [j, base[i]]));
  return parts.map((part, j) => ({ part, base: originals.get(j) }));
}

/** Whether a part is new or changed. */
function isEdited({ part, base }: Traced): boolean {
  return !base || !sameContent(part, base);
}

function positionsByBase(side: Traced[]): Map<Part | undefined, number> {
  return new Map(side.flatMap(({ base }, i) => (base ? [[base, i]] : [])));
}

function keepsOrder(base: Part[], side: Traced[]): boolean {
  const positions = positionsByBase(side);
  return base.flatMap((part) => positions.get(part) ?? []).every((at, i, all) => i === 0 || all[i - 1] < at);
}

/** `side` in the order of `leader`. A part that the leader lacks stays below the one that it follows. */
function inOrderOf(leader: Traced[], side: Traced[]): Traced[] {
  const positions = positionsByBase(leader);
  let rank = -1;
  const ranked = side.map((traced) => ({ traced, rank: (rank = positions.get(traced.base) ?? rank) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ traced }) => traced);
}

/** Puts what the reader added or changed into the slots. Returns the parts that go above them all. */
function placeReadersParts(mine: Traced[], slots: Slot[]): Part[] {
  const positions = positionsByBase(slots);
  const kept = withTheirProse(mine);
  const top: Part[] = [];
  let at = -1;
  /** New code goes with a changed cell that follows it, which may well use it. */
  let newCode: Part[] = [];
  const put = (...parts: Part[]): void => {
    const all = [...newCode, ...parts];
    newCode = [];
    if (all.length > 0) (slots[lastRedefinition(slots, at, all)]?.below ?? top).push(...all);
  };
  for (const traced of mine) {
    const { part, base } = traced;
    const position = positions.get(base);
    if (!base && isRunnable(part)) newCode.push(part);
    else if (position !== undefined) {
      if (!isEdited(traced) || !isRunnable(part)) put();
      at = position;
      if (isEdited(traced)) put(part);
    } else if (kept.has(traced)) {
      put();
      // A section that the author removed must not cut the one above it in two.
      if (base && roleOf(part) === 'heading') at = endOfSection(slots, at);
      put(part);
    }
  }
  put();
  return top;
}

/** The edited parts, and the heading and the paragraph above each, without which an answer has no question. */
function withTheirProse(side: Traced[]): Set<Traced> {
  const kept = new Set<Traced>();
  let above: Traced[] = [];
  for (const traced of side) {
    const role = roleOf(traced.part);
    if (role === 'heading') above = [];
    if (isEdited(traced)) for (const each of [...above, traced]) kept.add(each);
    if (role !== 'code') above = [...above.filter(({ part }) => roleOf(part) === 'heading'), traced];
  }
  return kept;
}

function endOfSection(slots: Slot[], from: number): number {
  let end = from;
  while (slots[end + 1] && roleOf(slots[end + 1].part) !== 'heading') end++;
  return end;
}

/** The last of the author's new cells directly below `from` that would override one of `parts`, or else `from`. */
function lastRedefinition(slots: Slot[], from: number, parts: Part[]): number {
  const names = new Set(parts.flatMap(namesDeclaredBy));
  let last = from;
  for (let i = from + 1; slots[i] && !slots[i].base && isRunnable(slots[i].part); i++) {
    if (namesDeclaredBy(slots[i].part).some((name) => names.has(name))) last = i;
  }
  return last;
}
