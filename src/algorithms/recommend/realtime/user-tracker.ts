import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { columnReader } from '../../../engine/data/columns/read.ts';
import type { Id } from '../../../engine/data/ids/id-index.ts';
import { idFinder } from '../../../engine/data/ids/lookup.ts';
import { hashKey } from '../../../engine/rdd/keys.ts';
import type { ScoredItem } from '../model/queries.ts';
import { RowReader } from '../ratings/ratings.ts';
import { FoldIn } from './fold-in.ts';
import { decodeProfile, ID_TYPES, remove } from './profile.ts';
import type { RealtimeMethod, Profile, RankedList, Scored } from './profile.ts';
import { RecentRatings } from './recent-ratings.ts';
import type { ServingModel } from './serving-model.ts';

const NO_HISTORY = { items: new Int32Array(0), ratings: new Float32Array(0) };

/** Applies rating events to one user's profile at a time, inside a task. */
export class UserTracker {
  profile!: Profile;
  private past: { items: Int32Array; ratings: Float32Array } = NO_HISTORY;
  private readonly isRated: Uint8Array;
  private readonly method: RealtimeMethod;
  private readonly findItem: (id: Id) => number;
  private readonly idOf: (item: number) => Id;
  private readonly pastOf: (user: Id) => UserTracker['past'];

  constructor(
    task: TaskContext,
    private readonly model: ServingModel,
  ) {
    const { heap } = task;
    const { items, past, tables } = model;
    this.isRated = new Uint8Array(items.count);
    this.method =
      tables.method === 'recent-ratings'
        ? new RecentRatings(heap, model, tables.neighbors, this.isRated)
        : new FoldIn(task, model, tables);
    this.findItem = idFinder(heap, items);
    this.idOf = columnReader(heap, items.ids, model.itemType) as (item: number) => Id;
    const findUser = past && idFinder(heap, past.users);
    const rows = new RowReader(heap, past?.byUser ?? []);
    this.pastOf = (id) => {
      const user = findUser?.(id) ?? -1;
      if (user < 0) return NO_HISTORY;
      const { others, values } = rows.get(user);
      return { items: heap.view(others), ratings: heap.view(values) };
    };
  }

  /** Switches to a user, restoring their stream state or else their history. Without an id, the user is new. */
  begin(user: Id | undefined, state?: Uint8Array): void {
    if (this.profile) this.markRated(0);
    this.past = user === undefined ? NO_HISTORY : this.pastOf(user);
    this.profile = state
      ? decodeProfile(state)
      : {
          idType: ID_TYPES.indexOf(typeof user),
          recent: this.latestOfPast(),
          rated: [],
          list: { items: [], values: [] },
        };
    this.markRated(1);
  }

  /** An unknown item gets a negative index from its hash, so that it still counts as one of the recent ratings. */
  indexOf(id: Id): number {
    const item = this.findItem(id);
    return item >= 0 ? item : -2 - (hashKey(String(id)) >>> 2);
  }

  /** A second rating of an item replaces the first. */
  rate(item: number, rating: number): void {
    const { profile, isRated } = this;
    const { recent } = profile;
    remove(recent, item);
    if (recent.items.length === this.model.settings.recent) remove(recent, recent.items[0]);
    recent.items.push(item);
    recent.values.push(rating);
    if (item >= 0 && !isRated[item]) {
      isRated[item] = 1;
      profile.rated.push(item);
    }
    this.method.observe?.(profile, item);
  }

  rankedList(): RankedList {
    return this.method.listOf(this.profile, this.past.items);
  }

  recommendations(): ScoredItem[] {
    const { items, values, isFallback } = this.rankedList();
    const list = items.map((item, i) => ({ item: this.idOf(item), score: values[i] }));
    return isFallback ? list.map((entry) => ({ ...entry, fallback: true })) : list;
  }

  private latestOfPast(): Scored {
    const { items, ratings } = this.past;
    const latest: Scored = { items: [], values: [] };
    for (let i = items.length - 1; i >= 0 && latest.items.length < this.model.settings.recent; i--) {
      if (items[i] >= 0 && latest.items.includes(items[i])) continue;
      latest.items.push(items[i]);
      latest.values.push(ratings[i]);
    }
    return { items: latest.items.reverse(), values: latest.values.reverse() };
  }

  private markRated(mark: number): void {
    const { isRated, past, profile } = this;
    for (let i = 0; i < past.items.length; i++) if (past.items[i] >= 0) isRated[past.items[i]] = mark;
    for (const item of profile.rated) isRated[item] = mark;
  }
}
