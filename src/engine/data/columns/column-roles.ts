// Guesses a column's role, such as an edge's source or a rating, from its name.

export type Role = 'src' | 'dst' | 'id' | 'user' | 'item' | 'rating' | 'timestamp';

/** The names are in lower case without punctuation, likeliest first. An id's name may also end in `id` or `name`. */
const USUAL_NAMES: Record<Role | 'weight', string[]> = {
  src: 'src source from sourcenode fromnode start startnode origin follower sender citing node1 vertex1 id1 u'.split(
    ' ',
  ),
  dst: 'dst target to targetnode tonode end endnode dest destination followee followed receiver recipient cited friend node2 vertex2 id2 v'.split(
    ' ',
  ),
  id: 'id node vertex key name'.split(' '),
  user: 'user uid customer reviewer member visitor listener reader viewer player'.split(' '),
  item: 'item iid movie product book isbn asin artist song track anime game business article video film title'.split(
    ' ',
  ),
  rating:
    'rating bookrating score stars overall rate weight plays playcount listens clicks views purchases count quantity value'.split(
      ' ',
    ),
  timestamp: 'timestamp time ts date datetime unixtime unixreviewtime ratedat createdat'.split(' '),
  weight: ['weight', 'count', 'value', 'type', 'label'],
};

function rankAs(role: keyof typeof USUAL_NAMES, name: string): number {
  const plain = name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const exact = USUAL_NAMES[role].indexOf(plain);
  if (exact >= 0 || role === 'rating' || role === 'timestamp' || role === 'weight') return exact < 0 ? Infinity : exact;
  const [, stem, suffix] = /^(.+)(id|name)$/.exec(plain) ?? [];
  const rank = USUAL_NAMES[role].indexOf(stem);
  return rank < 0 ? Infinity : suffix === 'id' ? rank - 0.5 : rank + 0.5;
}

export function isUsualName(name: string): boolean {
  // A single letter is more often a vertex than a column.
  return name.length > 1 && Object.keys(USUAL_NAMES).some((role) => rankAs(role as Role, name) < Infinity);
}

/** The position of the column with the likeliest of a role's usual names, or -1. */
export function findByName(role: Role, names: readonly string[], taken: readonly number[] = []): number {
  const ranks = names.map((name, i) => (taken.includes(i) ? Infinity : rankAs(role, name)));
  const best = ranks.reduce((a, b) => Math.min(a, b), Infinity);
  return best < Infinity ? ranks.indexOf(best) : -1;
}

/** Whether a table's column holds ids, going by its name: `id`, `user_id`, `movieId`, or an edge's ends. */
export function isIdColumn(name: string, names: readonly string[]): boolean {
  if (/(^|[\s_.-])id$/i.test(name) || /[a-z](Id|ID)$/.test(name) || /^(src|dst|userid|itemid|movieid)$/i.test(name))
    return true;
  const isEnd = (candidate: string): boolean => /^(source|target)$/i.test(candidate);
  return isEnd(name) && names.filter(isEnd).length === 2;
}
