import type { Cell } from '../cell.ts';
import { HEADING } from './parse.ts';

/** Comparing is quadratic in the changed cells. With more pairs than this, each is compared only with those near it. */
const MAX_COMPARISONS = 200_000;
/** Equal texts score 1, so two cells pair if half of their words agree, or if they stand in the same place. */
const MIN_SCORE = 0.5;
const WEIGHTS = { anchor: 0.35, lead: 0.3, heading: 0.15, declaration: 0.5, textBelow: 0.5, repeatedText: 0.4 };
/** Small enough to decide only between equal scores. */
const TIE_BREAK = 1e-6;

const WORD = /\p{Ideographic}|[\p{L}\p{M}\p{N}_]+/gu;
const DECLARATION = /^(?:export +)?(?:const|let|var|class|(?:async +)?function\*?) +([\p{ID_Continue}$]+)/gmu;
const PYTHON_DEFINITION =
  /^(?:(?:async +)?def|class) +(\p{ID_Continue}+)|^(\p{ID_Continue}+(?:, *\p{ID_Continue}+)*) *(?::[^=\n]+)?=(?!=)/gmu;

type Content = Omit<Cell, 'id'>;
type Role = 'heading' | 'prose' | 'code';

/** The prose above a cell, as positions in the old notebook. The top is -1, and prose with no partner is NaN. */
interface Place {
  /** The nearest heading. */
  heading: number;
  /** The nearest prose. */
  lead: number;
  /** The nearest prose that has a partner, unless a heading without one comes between. */
  anchor: number;
  /** How many cells of the same role lie between the anchor and this one. */
  offset: number;
}

export function roleOf({ kind, source }: Content): Role {
  if (kind !== 'markdown') return 'code';
  return HEADING.test(source) ? 'heading' : 'prose';
}

/** The variables that a cell appears to define, judging by its text. */
export function namesDeclaredBy({ kind, source, name }: Content): string[] {
  if (kind === 'code') return Array.from(source.matchAll(DECLARATION), (match) => match[1]);
  if (kind === 'python')
    return [...source.matchAll(PYTHON_DEFINITION)].flatMap(([, defined, assigned]) => defined ?? assigned.split(/, */));
  return kind === 'sql' && name ? [name] : [];
}

function countEach(items: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** One of the two notebooks that are compared. */
class Side {
  /** For each cell, its partner's position in the other notebook. */
  readonly partners: (number | undefined)[];
  readonly roles: Role[];
  readonly texts: string[];
  readonly words: Set<string>[];
  readonly names: string[][];
  readonly counts: Record<'texts' | 'words' | 'names', Map<string, number>>;

  constructor(cells: readonly Content[]) {
    this.partners = cells.map(() => undefined);
    this.roles = cells.map(roleOf);
    this.texts = cells.map(({ kind, name, source }) => `${kind} ${(kind === 'sql' && name) || ''}\n${source}`);
    this.words = cells.map(({ source }) => new Set(source.toLowerCase().match(WORD)));
    this.names = cells.map(namesDeclaredBy);
    this.counts = {
      texts: countEach(this.texts),
      words: countEach(this.words.flatMap((words) => [...words])),
      names: countEach(this.names.flat()),
    };
  }

  unpaired(role: Role): number[] {
    return [...this.roles.keys()].filter((i) => this.roles[i] === role && this.partners[i] === undefined);
  }

  places({ isOld }: { isOld: boolean }): Place[] {
    let above = { heading: -1, lead: -1, anchor: -1 };
    let offsets = { heading: 0, prose: 0, code: 0 };
    return this.roles.map((role, i) => {
      const place = { ...above, offset: offsets[role]++ };
      if (role === 'code') return place;
      const partner = this.partners[i];
      const own = partner === undefined ? NaN : isOld ? i : partner;
      const isAnchor = partner !== undefined || role === 'heading';
      above = { heading: role === 'heading' ? own : above.heading, lead: own, anchor: isAnchor ? own : above.anchor };
      if (isAnchor) offsets = { heading: 0, prose: 0, code: 0 };
      return place;
    });
  }
}

/** Pairs the cells of two notebooks. Prose is paired first, since only it tells one exercise's blank from another's. */
class Matcher {
  constructor(
    private readonly old: Side,
    private readonly next: Side,
  ) {}

  match(): (number | undefined)[] {
    const { old, next } = this;
    const positions = new Map(next.texts.map((text, j) => [text, j]));
    const unchanged = old.texts.flatMap((text, i) =>
      positions.has(text) && this.countOf('texts', text) === 1 ? { i, j: positions.get(text)! } : [],
    );
    for (const { i, j } of unchanged) if (old.roles[i] !== 'code') this.pair(i, j);
    for (const role of ['heading', 'prose', 'code'] as const) {
      const [from, to] = [old.places({ isOld: true }), next.places({ isOld: false })];
      // Unchanged code in an unchanged place needs no scoring.
      if (role === 'code') for (const { i, j } of unchanged) if (from[i].lead === to[j].lead) this.pair(i, j);
      this.pairBestFirst(role, from, to);
    }
    return old.partners;
  }

  private pairBestFirst(role: Role, from: Place[], to: Place[]): void {
    const [olds, nexts] = [this.old.unpaired(role), this.next.unpaired(role)];
    const reach = Math.ceil(MAX_COMPARISONS / olds.length);
    const candidates = olds.flatMap((i, rank) =>
      nexts.slice(Math.max(0, rank - reach), rank + reach).flatMap((j) => {
        const score = this.scoreOfText(i, j) + this.scoreOfPlace(i, j, from[i], to[j]);
        const distance = Math.abs(from[i].offset - to[j].offset);
        return score >= MIN_SCORE ? { i, j, score: score - TIE_BREAK * distance } : [];
      }),
    );
    for (const { i, j } of candidates.sort((a, b) => b.score - a.score)) {
      if (this.old.partners[i] === undefined && this.next.partners[j] === undefined) this.pair(i, j);
    }
  }

  private scoreOfText(i: number, j: number): number {
    const { old, next } = this;
    const isRepeated = this.countOf('texts', old.texts[i]) > 1 || this.countOf('texts', next.texts[j]) > 1;
    const sharesName = old.names[i].some((name) => next.names[j].includes(name) && this.countOf('names', name) === 1);
    return this.similarity(i, j) * (isRepeated ? WEIGHTS.repeatedText : 1) + (sharesName ? WEIGHTS.declaration : 0);
  }

  /** A heading goes with what is below it, and anything else with the prose above it. */
  private scoreOfPlace(i: number, j: number, from: Place, to: Place): number {
    const agreement = (part: 'anchor' | 'lead' | 'heading'): number => (from[part] === to[part] ? WEIGHTS[part] : 0);
    if (this.old.roles[i] !== 'heading') return agreement('anchor') + agreement('lead') + agreement('heading');
    const hasTextBelow = i + 1 < this.old.texts.length && j + 1 < this.next.texts.length;
    return agreement('heading') + (hasTextBelow ? WEIGHTS.textBelow * this.similarity(i + 1, j + 1) : 0);
  }

  /** Dice's coefficient of two cells' words, in which a word counts for less the more cells have it. */
  private similarity(i: number, j: number): number {
    if (this.old.texts[i] === this.next.texts[j]) return 1;
    const [first, second] = [this.old.words[i], this.next.words[j]];
    let [shared, total] = [0, 0];
    for (const word of [...first, ...second]) {
      const weight = 1 / this.countOf('words', word);
      total += weight;
      if (first.has(word) && second.has(word)) shared += weight;
    }
    return total && shared / total;
  }

  /** In whichever notebook has more. */
  private countOf(what: keyof Side['counts'], item: string): number {
    return Math.max(this.old.counts[what].get(item) ?? 0, this.next.counts[what].get(item) ?? 0);
  }

  private pair(i: number, j: number): void {
    this.old.partners[i] = j;
    this.next.partners[j] = i;
  }
}

/** For each old cell, the position of the new one that continues it, which may have been edited and moved. */
export function align(old: readonly Content[], next: readonly Content[]): (number | undefined)[] {
  return new Matcher(new Side(old), new Side(next)).match();
}

/** The new cells, under the ids of those that they continue, so that these keep their outputs and editors. */
export function withIdsOf(old: readonly Cell[], next: readonly Cell[]): Cell[] {
  const ids = new Map(align(old, next).map((j, i) => [j, old[i].id]));
  return next.map((cell, j) => ({ ...cell, id: ids.get(j) ?? cell.id }));
}
