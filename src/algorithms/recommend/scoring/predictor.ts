import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { RowReader, type RatingBlock } from '../ratings/ratings.ts';
import { EaseScorer } from './ease-scorer.ts';
import { FactorScorer } from './factor-scorer.ts';
import { GROUP_SIZE, type UserRatings, type Scorer } from './scorer.ts';
import { TopItems } from './top-items.ts';
import type { Weights } from './weights.ts';

const USERS_PER_BATCH = 16 * GROUP_SIZE;

/** Receives one user's best items, and every item's score. Both arrays are reused after the call. */
type ListVisitor = (subject: UserRatings, best: Int32Array, scores: Float32Array) => void;

/** Predictions and top-k lists from any trained weights, by dense index, inside a task. */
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

  /** The ratings of a user who was in training. */
  ratingsOf(user: number): UserRatings {
    return { user, rated: this.byUser.get(user) };
  }

  predict(user: number, item: number): number {
    return this.clamp(this.scorer.scoreOne(user, item));
  }

  /** As `predict`, but it also works for a new user, at the cost of scoring every item. */
  predictFor(subject: UserRatings, item: number): number {
    return this.clamp(this.task.heap.view(this.scoreGroup([subject]))[item]);
  }

  clamp(score: number): number {
    return Math.min(this.range[1], Math.max(this.range[0], score));
  }

  /** Finds the best `count` items for each of `subjects`, among those that are allowed and that they have not rated. */
  recommend(
    subjects: readonly UserRatings[],
    count: number,
    allowed: Uint8Array | undefined,
    visit: ListVisitor,
  ): void {
    const { task, itemCount } = this;
    const top = new TopItems(task.heap, Math.min(count, itemCount), allowed);
    for (let first = 0; first < subjects.length; first += GROUP_SIZE) {
      task.checkCancelled();
      const group = subjects.slice(first, first + GROUP_SIZE);
      const groupScores = this.scoreGroup(group);
      group.forEach((subject, i) => {
        const row = subslice(groupScores, i * itemCount, (i + 1) * itemCount);
        const scores = task.heap.view(row);
        const rated = task.heap.view(subject.rated.others);
        for (let r = 0; r < rated.length; r++) scores[rated[r]] = -Infinity;
        visit(subject, top.pick(row), scores);
      });
    }
  }

  /** `recommend` for known users, in batches, to bound the use of the JavaScript heap. */
  recommendToUsers(users: Int32Array, count: number, allowed: Uint8Array | undefined, visit: ListVisitor): void {
    for (let first = 0; first < users.length; first += USERS_PER_BATCH) {
      const subjects = Array.from(users.subarray(first, first + USERS_PER_BATCH), (user) => this.ratingsOf(user));
      this.recommend(subjects, count, allowed, visit);
    }
  }

  private scoreGroup(subjects: readonly UserRatings[]): Slice<'f32'> {
    const length = subjects.length * this.itemCount;
    if (!this.groupScores || this.groupScores.length < length) {
      this.task.free(this.groupScores);
      this.groupScores = this.task.allocate('f32', length);
    }
    this.scorer.score(subjects, this.groupScores);
    return this.groupScores;
  }
}
