import { diffArrays } from 'diff';
import { sameContent, type Cell } from '../cell.ts';

/** Diffing is quadratic in the differences. Beyond this many, two notebooks count as having nothing in common. */
const MAX_DIFFERENCES = 2000;

/** What became of one old cell: it was kept, replaced by its successor, or deleted. */
interface Alignment {
  successor?: Cell;
  isKept?: boolean;
  /** The new cells that were inserted just above it. */
  added: Cell[];
}

/** An alignment for each old cell, and one more for the end of the notebook. */
function align(old: readonly Cell[], next: readonly Cell[]): Alignment[] {
  const alignments = Array.from({ length: old.length + 1 }, (): Alignment => ({ added: [] }));
  let [position, taken] = [0, 0];
  let unmatched: number[] = [];
  const changes = diffArrays([...old], [...next], { comparator: sameContent, maxEditLength: MAX_DIFFERENCES }) ?? [
    { count: old.length, added: false, removed: true },
    { count: next.length, added: true, removed: false },
  ];
  for (const { count, added, removed } of changes) {
    for (let i = 0; i < count; i++) {
      if (removed) unmatched.push(position++);
      else if (added) place(next[taken++]);
      else {
        unmatched = [];
        Object.assign(alignments[position++], { successor: next[taken++], isKept: true });
      }
    }
  }
  return alignments;

  function place(cell: Cell): void {
    const match = unmatched.findIndex((at) => old[at].kind === cell.kind);
    if (match < 0) return void alignments[unmatched[0] ?? position].added.push(cell);
    alignments[unmatched[match]].successor = cell;
    unmatched = unmatched.slice(match + 1);
  }
}

/** The new cells, under the ids of those that they continue, so that these keep their outputs and editors. */
export function withIdsOf(old: readonly Cell[], next: readonly Cell[]): Cell[] {
  const ids = new Map(align(old, next).map(({ successor }, i) => [successor, old[i]?.id]));
  return next.map((cell) => ({ ...cell, id: ids.get(cell) ?? cell.id }));
}

/** A three-way merge. A cell that both sides changed appears twice, with the reader's second so that it wins. */
export function mergeCells(base: readonly Cell[], authors: readonly Cell[], readers: readonly Cell[]): Cell[] {
  const readersAlignments = align(base, readers);
  return align(base, authors).flatMap((author, i) => {
    const reader = readersAlignments[i];
    const changed = ({ successor, isKept }: Alignment): Cell[] => (successor && !isKept ? [successor] : []);
    const kept = author.isKept && reader.isKept ? [reader.successor!] : [];
    return [...union(author.added, reader.added), ...union(changed(author), changed(reader)), ...kept];
  });
}

function union(first: Cell[], second: Cell[]): Cell[] {
  return [...first.filter((cell) => !second.some((other) => sameContent(cell, other))), ...second];
}
