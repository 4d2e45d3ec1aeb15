import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { EaseScorer } from './ease-scorer.ts';
import { RowReader, type RatingBlock } from '../ratings/ratings.ts';
import { FactorScorer } from './factor-scorer.ts';
import { GROUP_SIZE, type Person, type Scorer } from './scorer.ts';
import { TopItems } from './top-items.ts';
import type { Weights } from './weights.ts';

const USERS_AT_ONCE = 16 * GROUP_SIZE;

/** Gets one person's best items, and every item's score. Both are overwritten afterwards. */
export type ListVisitor = (person: Person, best: Int32Array, scores: Float32Array) => void;

/** Any trained weights at work inside a task: predictions and lists, by index. */
export class Predictor {
  readonly scorer: Scorer;
  readonly itemCount: number;
  private readonly byUser: RowReader;
  private readonly range: [number, number];
  private groupScores: Slice<'f32'> | undefined;

  constructor(
    private readonly task: TaskContext,
    weights: Weights,
    byUser: RatingBlock[],
  ) {
    this.byUser = new RowReader(task.heap, byUser);
    this.scorer =
      weights.kind === 'ease' ? new EaseScorer(task, weights, this.byUser) : new FactorScorer(task, weights);
    this.itemCount = (weights.kind === 'ease' ? weights.slotOfItem : weights.biases.items).length;
    this.range = weights.range ?? [-Infinity, Infinity];
  }

  /** A user who was in training. */
  personOf(user: number): Person {
    return { user, rated: this.byUser.get(user) };
  }

  predict(user: number, item: number): number {
    return this.clamp(this.scorer.scoreOne(user, item));
  }

  /** Also for a new user, at the cost of scoring every item. */
  predictFor(person: Person, item: number): number {
    return this.clamp(this.task.heap.view(this.scoreGroup([person]))[item]);
  }

  clamp(score: number): number {
    return Math.min(this.range[1], Math.max(this.range[0], score));
  }

  /** Finds the best `count` items for each of `people`, among those that are allowed and that they have not rated. */
  recommend(people: readonly Person[], count: number, allowed: Uint8Array | undefined, visit: ListVisitor): void {
    const { task, itemCount } = this;
    const top = new TopItems(task.heap, Math.min(count, itemCount), allowed);
    for (let first = 0; first < people.length; first += GROUP_SIZE) {
      task.checkCancelled();
      const group = people.slice(first, first + GROUP_SIZE);
      const groupScores = this.scoreGroup(group);
      group.forEach((person, i) => {
        const row = subslice(groupScores, i * itemCount, (i + 1) * itemCount);
        const scores = task.heap.view(row);
        const rated = task.heap.view(person.rated.others);
        for (let r = 0; r < rated.length; r++) scores[rated[r]] = -Infinity;
        visit(person, top.pick(row), scores);
      });
    }
  }

  /** `recommend` for known users, with no more than a few of them on the JavaScript heap at a time. */
  recommendToUsers(users: Int32Array, count: number, allowed: Uint8Array | undefined, visit: ListVisitor): void {
    for (let first = 0; first < users.length; first += USERS_AT_ONCE) {
      const people = Array.from(users.subarray(first, first + USERS_AT_ONCE), (user) => this.personOf(user));
      this.recommend(people, count, allowed, visit);
    }
  }

  private scoreGroup(people: readonly Person[]): Slice<'f32'> {
    const length = people.length * this.itemCount;
    if (!this.groupScores || this.groupScores.length < length) {
      this.task.free(this.groupScores);
      this.groupScores = this.task.allocate('f32', length);
    }
    this.scorer.score(people, this.groupScores);
    return this.groupScores;
  }
}
