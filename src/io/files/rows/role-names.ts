// What a header says about which columns are an edge's ends, or a rating's parts.
import { groupBy } from '../../../engine/core/common/group-by.ts';
import { findByName } from '../../../engine/data/columns/column-roles.ts';

/** A file's column, with what its first values look like. `times` are whole numbers that could be seconds since 1970. */
export interface Candidate {
  name: string;
  holds: 'numbers' | 'times' | 'dates' | 'other';
  /** The first values that are not missing, if the format shows them before it is read. */
  values?: string[];
}

type Named = Pick<Candidate, 'name'> & Partial<Candidate>;

interface Sides {
  src: RegExp;
  dst: RegExp;
}

/** Words that mark an end whatever stands beside them, as in `from_address`. */
const PLAIN_SIDES: Sides = {
  src: /^(src|source|from|origin|sender|follower|citing|caller)$/,
  dst: /^(dst|target|to|dest|destination|receiver|recipient|followee|followed|cited|callee)$/,
};

/** Words that are as often about something else, as in `start_price` and `score1`. They count in this order. */
const LOOSE_SIDES: Sides[] = [
  { src: /^(start|u|user|node)$/, dst: /^(end|v|friend|target|neighbou?r)$/ },
  { src: /^1$/, dst: /^2$/ },
  { src: /^a$/, dst: /^b$/ },
];

const ID_WORD = /^(id|code|key)$/;
const FILLER_WORD = /^(id|code|key|name|node|vertex)$/;
const MEASURE_WORD = /^(date|time|timestamp|datetime|at|year|month|day|valid|lat|latitude|lng|lon|longitude|x|y)$/;
const PLACE_WORD = /^(station|stop|airport|city)$/;

/** The words of `from_address`, `FromNodeId`, `sourceid` or `node1`, in lower case. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  return (spaced.match(/\p{L}+|\p{N}+/gu) ?? []).flatMap(
    (word) =>
      /^(src|source|from|origin|start|user|dst|target|to|dest|destination|end|friend)(node)?(id|name)?$/
        .exec(word)
        ?.slice(1)
        .filter(Boolean) ?? [word],
  );
}

interface End {
  field: number;
  /** What the name says besides its side, such as `station` in `start_station_id`. */
  stem: string[];
  /** An id is preferred to a bare name, and that to a label. */
  rank: number;
}

function endsOn(side: RegExp, columns: readonly Named[]): End[] {
  const ends = columns.flatMap(({ name, holds }, field): End[] => {
    const words = wordsOf(name);
    const position = words.findIndex((word) => side.test(word));
    const rest = words.toSpliced(position, 1);
    if (position < 0 || holds === 'dates' || rest.some((word) => MEASURE_WORD.test(word))) return [];
    const rank = rest.some((word) => ID_WORD.test(word)) ? 0 : rest.includes('name') ? 2 : 1;
    return [{ field, stem: rest.filter((word) => !FILLER_WORD.test(word)), rank }];
  });
  return ends.sort((a, b) => a.rank - b.rank);
}

/** For each stem that is on both sides, its likeliest two columns. Ids go with ids, and names with names. */
function pairsOf({ src, dst }: Sides, columns: readonly Named[]): [End, End][] {
  const targets = groupBy(endsOn(dst, columns), ({ stem }) => stem.join());
  return [...groupBy(endsOn(src, columns), ({ stem }) => stem.join())].flatMap(([stem, sources]): [End, End][] => {
    const partners = targets.get(stem) ?? [];
    const alike = (source: End): End | undefined => partners.find(({ rank }) => rank === source.rank);
    const source = sources.find(alike) ?? sources[0];
    const target = alike(source) ?? partners.at(0);
    return target && target.field !== source.field ? [[source, target]] : [];
  });
}

/** The pair without a stem, or the only one, or the only one of ids. Several that are as likely are all returned. */
function likeliest(pairs: [End, End][]): number[][] {
  const bare = pairs.filter(([{ stem }]) => stem.length === 0);
  const ids = pairs.filter(([{ rank }]) => rank === 0);
  return ([bare, ids].find((found) => found.length > 0) ?? pairs).map((pair) => pair.map(({ field }) => field));
}

/** The pairs of columns whose names best say that they are an edge's source and target. */
export function findNamedEnds(columns: readonly Named[]): number[][] {
  const plain = pairsOf(PLAIN_SIDES, columns);
  if (plain.length > 0) return likeliest(plain);
  // `V1, V2, V3` are a table's numbered columns, and `a, b, c` may be a matrix's.
  const isSeries = columns.some(({ name }) => name !== '_c0' && /^(0|3|c)$/.test(wordsOf(name).at(-1) ?? ''));
  for (const sides of isSeries ? LOOSE_SIDES.slice(0, 1) : LOOSE_SIDES) {
    const pairs = pairsOf(sides, columns).filter(
      ([{ stem, rank, field }, target]) =>
        stem.every((word) => PLACE_WORD.test(word)) || rank === 0 || field + target.field === 1,
    );
    if (pairs.length > 0) return likeliest(pairs);
  }
  return [];
}

/** The column that goes with one end that the user chose, as `end_station_name` does with `start_station_name`. */
export function findOtherEnd(columns: readonly Named[], chosen: number): number {
  const partners = columns.flatMap((column, field) => {
    const pair = field < chosen ? [column, columns[chosen]] : [columns[chosen], column];
    return field !== chosen && findNamedEnds(pair).length > 0 ? [field] : [];
  });
  const last = (field: number): string | undefined => wordsOf(columns[field].name).at(-1);
  return partners.find((field) => last(field) === last(chosen)) ?? partners.at(0) ?? -1;
}

/** A name such as `my_rating` says more than `count` or `value` does. */
export function findRatingByName(columns: readonly Candidate[], taken: readonly number[]): number {
  const names = columns.map(({ name }) => name);
  const usual = findByName('rating', names, taken);
  const ending = /(rating|score|stars)$/i;
  if (usual >= 0 && (ending.test(names[usual]) || /^overall$/i.test(names[usual]))) return usual;
  const other = columns.findIndex(
    ({ name, holds }, field) => !taken.includes(field) && holds === 'numbers' && ending.test(name),
  );
  return other >= 0 ? other : usual;
}

/** Whether the names alone show that a table is a list of edges or of ratings, so that it can be offered as one. */
export function hasStrongNames(purpose: 'edges' | 'ratings', columns: readonly Named[]): boolean {
  if (purpose === 'edges') return likeliest(pairsOf(PLAIN_SIDES, columns)).length === 1;
  const names = columns.map(({ name }) => name);
  const isRating = ({ name, holds = 'numbers' }: Named): boolean =>
    holds === 'numbers' && /(rating|stars|^overall)$/i.test(name);
  return findByName('user', names) >= 0 && findByName('item', names) >= 0 && columns.some(isRating);
}
