import { diffArrays } from 'diff';
import { sameContent, type Cell } from '../cell.ts';

/** Comparing takes time as the square of this. Past it, two notebooks count as having nothing in common. */
const MAX_DIFFERENCES = 2000;

/** What became of one old cell: the same, another in its place, or nothing. */
interface Fate {
  successor?: Cell;
  isKept?: boolean;
  /** New cells just above it. */
  added: Cell[];
}

/** A fate for each old cell, and one more for the end of the notebook. */
function align(old: readonly Cell[], next: readonly Cell[]): Fate[] {
  const fates = Array.from({ length: old.length + 1 }, (): Fate => ({ added: [] }));
  let [position, taken] = [0, 0];
  let vacated: number[] = [];
  const changes = diffArrays([...old], [...next], { comparator: sameContent, maxEditLength: MAX_DIFFERENCES }) ?? [
    { count: old.length, added: false, removed: true },
    { count: next.length, added: true, removed: false },
  ];
  for (const { count, added, removed } of changes) {
    for (let i = 0; i < count; i++) {
      if (removed) vacated.push(position++);
      else if (added) place(next[taken++]);
      else {
        vacated = [];
        Object.assign(fates[position++], { successor: next[taken++], isKept: true });
      }
    }
  }
  return fates;

  function place(cell: Cell): void {
    const match = vacated.findIndex((at) => old[at].kind === cell.kind);
    if (match < 0) return void fates[vacated[0] ?? position].added.push(cell);
    fates[vacated[match]].successor = cell;
    vacated = vacated.slice(match + 1);
  }
}

/** The new cells, under the ids of those that they continue, so that these keep their outputs and editors. */
export function withIdsOf(old: readonly Cell[], next: readonly Cell[]): Cell[] {
  const ids = new Map(align(old, next).map(({ successor }, i) => [successor, old[i]?.id]));
  return next.map((cell) => ({ ...cell, id: ids.get(cell) ?? cell.id }));
}

/** Both sides' changes to `base`. A cell that both changed comes twice, with the reader's second, where it prevails. */
export function mergeCells(base: readonly Cell[], authors: readonly Cell[], readers: readonly Cell[]): Cell[] {
  const readersFates = align(base, readers);
  return align(base, authors).flatMap((author, i) => {
    const reader = readersFates[i];
    const changed = ({ successor, isKept }: Fate): Cell[] => (successor && !isKept ? [successor] : []);
    const kept = author.isKept && reader.isKept ? [reader.successor!] : [];
    return [...union(author.added, reader.added), ...union(changed(author), changed(reader)), ...kept];
  });
}

function union(first: Cell[], second: Cell[]): Cell[] {
  return [...first.filter((cell) => !second.some((other) => sameContent(cell, other))), ...second];
}
