// What the names of a file's columns suggest, and how they are looked up.

import { suggest } from '../../engine/core/common/errors.ts';
import { excerpt, Unreadable } from './faults.ts';
import type { ColumnChoice } from './read-options.ts';

export type Role = 'src' | 'dst' | 'id' | 'user' | 'item' | 'rating' | 'timestamp';

/** Lower case, without punctuation, and the likeliest first. Each also counts with `id` or `name` after it. */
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
  rating: 'rating bookrating score stars overall rate weight plays playcount count quantity value'.split(' '),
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

/** Names as they are written, or else in any letter case. */
export function findColumn(choice: ColumnChoice, names: readonly string[], option: string): number {
  if (typeof choice === 'number') {
    if (choice < names.length) return choice;
    throw new Unreadable(
      `the option ${option} asks for column ${choice}, but the last is ${names.length - 1}, counting from 0.`,
    );
  }
  const exact = names.indexOf(choice);
  const position = exact >= 0 ? exact : names.findIndex((name) => name.toLowerCase() === choice.toLowerCase());
  if (position >= 0) return position;
  throw new Unreadable(
    `there is no column ${excerpt(choice)}, which the option ${option} names. ${suggest(choice, names)}`,
  );
}

/** Gives a blank name its position, and a repeated one a number. Queries ignore letter case, so this does too. */
export function distinctNames(names: readonly string[]): string[] {
  const nextNumber = new Map<string, number>();
  return names.map((given, i) => {
    const stem = given === '' ? `_c${i}` : given;
    let name = stem;
    for (let n = nextNumber.get(stem.toLowerCase()) ?? 2; nextNumber.has(name.toLowerCase()); n++) {
      name = `${stem}_${n}`;
      nextNumber.set(stem.toLowerCase(), n + 1);
    }
    nextNumber.set(name.toLowerCase(), 2);
    return name;
  });
}
