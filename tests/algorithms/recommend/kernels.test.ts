import { describe, expect, test } from 'vitest';
import type { Objective } from '../../../src/algorithms/recommend/solvers/normal-equations.ts';
import { RowQueue } from '../../../src/algorithms/recommend/solvers/row-queue.ts';
import { RowSolver } from '../../../src/algorithms/recommend/solvers/row-solver.ts';
import { XorShift } from '../../../src/algorithms/recommend/training/xor-shift.ts';
import { kernelsOf, strideOf } from '../../../src/algorithms/recommend/kernels.ts';
import { TopItems } from '../../../src/algorithms/recommend/scoring/top-items.ts';
import { createSharedMemory, Heap } from '../../../src/engine/core/memory/heap.ts';
import { alignedSize, byteLength, type ElementType } from '../../../src/engine/core/memory/slice.ts';
import { dot, solve, total } from '../../support/ratings.ts';

// Everything lies above 2 GiB, where a signed address would go wrong, and starts out full of NaN.
const heap = new Heap(createSharedMemory());
const kernels = kernelsOf(heap);
let end = 2 ** 31 + 64;
const allocator = {
  heap,
  free() {},
  allocate<T extends ElementType>(type: T, length: number) {
    const slice = { $slice: type, offset: end, length, allocation: end };
    heap.growTo((end += alignedSize(byteLength(slice))));
    heap.view({ ...slice, $slice: 'u8', length: end - slice.offset }).fill(0xff);
    return slice;
  },
};

function store<T extends 'f32' | 'i32' | 'u32'>(type: T, values: number[]) {
  const slice = allocator.allocate(type, values.length);
  heap.view(slice).set(values);
  return slice;
}

const random = new XorShift(1n);
const times = <T>(length: number, make: (i: number) => T) => Array.from({ length }, (_, i) => make(i));
const vector = (length: number) => times(length, () => Math.fround(random.nextGaussian() / 2));
const padded = (row: number[]) => times(strideOf(row.length), (k) => row[k] ?? 0);
const storeRows = (rows: number[][]) => store('f32', rows.flatMap(padded));
const near = (values: number[], digits = 3) => values.map((value) => expect.closeTo(value, digits));

describe.each([
  [1, 3],
  [7, 2],
  [9, 5],
  [10, 97],
  [11, 270],
  [12, 40],
  [32, 250],
  [45, 30],
])('a row at rank %i with %i ratings', (rank, count) => {
  const vectors = times(300, () => vector(rank));
  const others = times(count, (i) => (i * 7) % 300);
  const values = times(count, (i) => (i % 5 === 4 ? -2 : 1 + (i % 3)));
  const outerSum = (ys: number[][], weights: number[]) =>
    times(rank, (i) => times(rank, (j) => total(ys.map((y, n) => weights[n] * y[i] * y[j]))));
  const gram = outerSum(
    vectors,
    times(300, () => 1),
  );

  describe.each(['explicit', 'implicit'] as const)('%s', (feedback) => {
    const ys = others.map((other) => vectors[other]);
    const isImplicit = feedback === 'implicit';
    const penalty = 0.5 + 0.1 * values.filter((value) => !isImplicit || value > 0).length;
    const matrix = outerSum(
      ys,
      values.map((value) => (isImplicit ? 2 * Math.abs(value) : 1)),
    ).map((row, i) => row.map((entry, j) => entry + (isImplicit ? gram[i][j] : 0) + (i === j ? penalty : 0)));
    const targets = values.map((value) => (!isImplicit ? value : value > 0 ? 1 + 2 * value : 0));
    const rightSide = times(rank, (k) => total(ys.map((y, n) => targets[n] * y[k])));
    const exact = solve(
      matrix,
      rightSide.map((entry) => [entry]),
    ).flat();

    const row = { others: store('i32', others), values: store('f32', values) };

    function solverOf(solver: 'cholesky' | 'cg', nonnegative: boolean) {
      const objective: Objective = { feedback, alpha: 2, regParam: 0.1, ridge: 0.5, nonnegative };
      const paddedGram = times(strideOf(rank), (i) => gram[i] ?? times(rank, () => 0));
      const other = { rank, factors: storeRows(vectors), gram: isImplicit ? storeRows(paddedGram) : undefined };
      const rowSolver = new RowSolver(allocator, objective, other, { solver, maxRowLength: count });
      // The kernel must do it alone, without the fallback in doubles.
      rowSolver.equationsOf = () => expect.unreachable();
      return rowSolver;
    }

    function solveWith(solver: 'cholesky' | 'cg', nonnegative: boolean, rounds: number) {
      const rowSolver = solverOf(solver, nonnegative);
      let x = storeRows([times(rank, () => 0)]);
      for (let round = 0; round < rounds; round++) {
        const start = x;
        x = allocator.allocate('f32', start.length);
        rowSolver.solve(row, 0, count, 0, x.offset, start.offset);
      }
      return [...heap.view(x)];
    }

    test('Cholesky solves it', () => expect(solveWith('cholesky', false, 1)).toEqual(near(padded(exact), 4)));
    test('conjugate gradient converges to it', () => expect(solveWith('cg', false, 15)).toEqual(near(padded(exact))));

    test('four rows solved together get the bits that each gets alone', () => {
      const solver = solverOf('cholesky', false);
      const ends = [count, 1, count - 1, 2];
      const queue = new RowQueue(allocator, rank);
      const [together, alone] = [4, 1].map((rows) => allocator.allocate('f32', rows * strideOf(rank)));
      ends.forEach((to, place) => {
        solver.describe(row, 0, to, 0);
        queue.put(place);
      });
      expect(queue.solve(together.offset)).toBe(true);
      ends.forEach((to, place) => {
        expect(queue.objectiveOf(place)).toBe(solver.solve(row, 0, to, 0, alone.offset, alone.offset));
        expect(queue.penaltyOf(place)).toBe(solver.penaltyAt(alone.offset));
        expect(heap.view(together).subarray(place * alone.length, (place + 1) * alone.length)).toEqual(
          heap.view(alone),
        );
      });
    });

    test('the non-negative solution meets the conditions of a minimum', () => {
      const x = solveWith('cholesky', true, 1);
      const slopes = matrix.map((row, k) => dot(row, x) - rightSide[k]);
      expect(Math.min(...x)).toBeGreaterThanOrEqual(0);
      expect(slopes.map((slope, k) => (x[k] > 0 ? slope : Math.min(0, slope)))).toEqual(near(times(rank, () => 0)));
    });
  });
});

test.each([0, 5, 64])('the blocked scores at rank %i are dot products plus biases', (rank) => {
  const [users, items] = [times(3, () => vector(rank)), times(203, () => vector(rank))];
  const [offsets, biases] = [vector(3), vector(203)];
  const scores = allocator.allocate('f32', 3 * 203);
  const addresses = store(
    'u32',
    users.map((user) => storeRows([user]).offset),
  );
  kernels.scoreItems(
    scores.offset,
    addresses.offset,
    store('f32', offsets).offset,
    3,
    storeRows(items).offset,
    store('f32', biases).offset,
    203,
    strideOf(rank) * 4,
  );
  expect([...heap.view(scores)]).toEqual(
    near(
      users.flatMap((x, u) => items.map((y, i) => dot(x, y) + offsets[u] + biases[i])),
      4,
    ),
  );
});

test.each([0, 1, 10, 501])('the top %i are those of a stable sort', (count) => {
  const scores = times(501, (item) => (item % 50 === 0 ? -Infinity : Math.round(20 * random.nextGaussian())));
  const allowed = Uint8Array.from(scores, (_, item) => item % 3);
  const sorted = [...scores.keys()]
    .filter((item) => allowed[item] && scores[item] > -Infinity)
    .sort((a, b) => scores[b] - scores[a]);
  expect([...new TopItems(heap, count, allowed).pick(store('f32', scores))]).toEqual(sorted.slice(0, count));
});

test("SVD++'s kernel, which writes y once for a user, equals Koren's steps, which write it for every rating", () => {
  const [rank, count, rate, regParam, biasRegParam] = [6, 9, 0.05, 0.3, 0.2];
  const [q, y, itemBiases] = [times(count, () => vector(rank)), times(count, () => vector(rank)), vector(count)];
  const ratings = times(count, (i) => 1 + (i % 5));
  let [p, bias] = [vector(rank), 0.25];
  const stored = [storeRows(q), storeRows(y), store('f32', itemBiases), storeRows([p]), store('f32', [bias])];
  const [qAt, yAt, itemBiasesAt, pAt, biasAt] = stored.map(({ offset }) => offset);
  kernels.setItemParameters(qAt, yAt, itemBiasesAt, 32);
  kernels.setDescent(3, 2, rate, regParam, biasRegParam);
  kernels.descendUser(
    pAt,
    biasAt,
    store('i32', times(count, Number)).offset,
    store('f32', ratings).offset,
    count,
    4,
    allocator.allocate('f32', 16).offset,
  );

  const step = (values: number[], slope: (k: number) => number) =>
    values.map((value, k) => value + rate * (slope(k) - regParam * value));
  for (const item of times(count, (i) => (i + 4) % count)) {
    const user = p.map((value, k) => value + total(y.map((row) => row[k])) / Math.sqrt(count));
    const own = q[item];
    const error = (ratings[item] - 3) / 2 - bias - itemBiases[item] - dot(own, user);
    bias += rate * (error - biasRegParam * bias);
    itemBiases[item] += rate * (error - biasRegParam * itemBiases[item]);
    q[item] = step(own, (k) => error * user[k]);
    p = step(p, (k) => error * own[k]);
    y.forEach((row, j) => (y[j] = step(row, (k) => (error * own[k]) / Math.sqrt(count))));
  }
  const expected = [q.flatMap(padded), y.flatMap(padded), itemBiases, padded(p), [bias]];
  expect(stored.map((slice) => [...heap.view(slice)])).toEqual(expected.map((values) => near(values, 5)));
});
