import { KindlingError } from '../../core/common/errors.ts';
import { plain } from '../../data/columns/build.ts';
import { BOOLEAN } from '../../data/columns/data-types.ts';
import { allocateArray, allocateZeros, GrowingArray } from '../../data/columns/scratch.ts';
import type { DataType } from '../../data/columns/types.ts';
import { allOf, type Bound } from '../bound.ts';
import { selectRows } from '../codegen/evaluate.ts';
import type { LogicalJoinType } from '../logical.ts';
import { lazyColumn, Rows, type LazyColumn } from '../vectors/rows.ts';
import { gatherInts, newInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import { findKeys, isExact, type JoinKey } from './join-keys.ts';
import { Candidates, type JoinTable, type Pairs } from './join-table.ts';
import { checkRowsFit, type MemoryBudget } from './memory-budget.ts';
import { rangeSearch, type JoinRange } from './range-index.ts';
import { joinKernels } from './word-index.ts';

/** The probe side is the left one. Conditions see its columns first, then those of the build side. */
export interface JoinSpec {
  type: Exclude<LogicalJoinType, 'right'>;
  probeKeys: JoinKey[];
  buildKeys: JoinKey[];
  buildTypes: DataType[];
  /** The tests that the keys are equal, for those that the table knows only by a hash. */
  keyConditions: Bound[];
  otherConditions: Bound[];
  /** Those of the other conditions that narrow the candidates: inequalities, and tests of the probe row alone. */
  range: JoinRange | undefined;
  probeConditions: Bound[];
  /** Only this many of the first rows are wanted. */
  limit: number;
  budget: MemoryBudget;
}

const PAIRS_PER_CHUNK = 1 << 16;

function newPairs(space: Workspace, length: number): Pairs {
  return { probe: newInts(space, length), build: newInts(space, length) };
}

class Join {
  private readonly build: Rows;
  private readonly candidates: Candidates;
  private readonly conditions: Bound[];

  constructor(
    private readonly space: Workspace,
    private readonly probe: Rows,
    private readonly table: JoinTable,
    private readonly spec: JoinSpec,
  ) {
    this.build = Rows.of(table, spec.buildTypes);
    let slots = findKeys(space, table.index, probe, spec.probeKeys);
    if (spec.probeConditions.length > 0) {
      const passing = newInts(space, probe.count).fill(-1);
      for (const row of selectRows(space, probe, allOf(spec.probeConditions))) passing[row] = slots[row];
      slots = passing;
    }
    this.candidates = new Candidates(
      space,
      table,
      slots,
      table.range && rangeSearch(space, table.range, probe, spec.range!),
    );
    this.conditions = [...(isExact(table.index) ? [] : spec.keyConditions), ...spec.otherConditions];
  }

  run(): Rows {
    const { space, probe, build } = this;
    const { type } = this.spec;
    if (type === 'mark') return probe.with([this.marksOf(this.anyMatches())]);
    if (type === 'semi' || type === 'anti')
      return this.probeRowsAt(listRows(space, this.anyMatches(), type === 'semi'));
    if (!this.table.hasRepeats && type !== 'full') return this.withOnlyMatches();
    const matches = this.conditions.length > 0 ? this.checkedPairs() : this.allPairs();
    const pairs = type === 'inner' ? matches : this.withUnmatched(matches);
    const isOneEach = pairs.probe.length === probe.count && isSequential(pairs.probe);
    if (type === 'single' && pairs.probe.length > probe.count) {
      throw new KindlingError(
        'A subquery that is used as a value gave more than one row. Aggregate it, or use IN or EXISTS.',
        { condition: 'SCALAR_SUBQUERY_TOO_MANY_ROWS' },
      );
    }
    return (isOneEach ? probe : probe.pick(space, pairs.probe)).with(build.pick(space, pairs.build).columns);
  }

  /** `positions` ascend, so if there is one for each row, the columns are shared. */
  private probeRowsAt(positions: Int32Array): Rows {
    return positions.length === this.probe.count ? this.probe : this.probe.pick(this.space, positions);
  }

  /** The commonest join: no key occurs twice on the build side, so no pairs need be listed. */
  private withOnlyMatches(): Rows {
    const { space, probe, build } = this;
    const matches = this.anyMatches();
    const matched = this.spec.type === 'inner' ? listRows(space, matches, true) : matches;
    if (matched.length === probe.count) return probe.with(build.pick(space, matches).columns);
    return probe.pick(space, matched).with(build.pick(space, gatherInts(space, matches, matched)).columns);
  }

  private checkFits(rows: number): void {
    const columns = this.probe.columns.length + this.build.columns.length;
    const advice = 'Check that it joins on the columns you meant, or filter, sample or aggregate a side first.';
    checkRowsFit('This join', rows, columns, this.spec.budget, advice);
  }

  private allPairs(): Pairs {
    const count = Math.min(this.candidates.count(), this.spec.limit);
    this.checkFits(count);
    return this.candidates.next(newPairs(this.space, count));
  }

  /** Calls `use` with each chunk of candidates and the positions of the matches in it, until `use` returns false. */
  private forEachChunk(use: (chunk: Pairs, matching: Int32Array) => boolean, maxPerRow?: number): void {
    const buffers = newPairs(this.space, Math.min(PAIRS_PER_CHUNK, this.candidates.count()));
    const condition = allOf(this.conditions);
    this.candidates.rewind();
    for (let continues = true; continues;) {
      const chunk = this.candidates.next(buffers, maxPerRow);
      if (chunk.probe.length === 0) return;
      continues = withScratch(this.space, (scratch) => {
        const both = this.probe.pick(scratch, chunk.probe).with(this.build.pick(scratch, chunk.build).columns);
        return use(chunk, selectRows(scratch, both, condition));
      });
    }
  }

  private checkedPairs(): Pairs {
    const { limit, otherConditions } = this.spec;
    if (otherConditions.length === 0) this.checkFits(Math.min(this.candidates.count(), limit));
    const [probeRows, buildRows] = [new GrowingArray(this.space, 'i32'), new GrowingArray(this.space, 'i32')];
    let count = 0;
    this.forEachChunk((chunk, matching) => {
      this.checkFits(count + matching.length);
      const [probe, build] = [probeRows.reserve(count + matching.length), buildRows.reserve(count + matching.length)];
      for (let i = 0; i < matching.length; i++) {
        probe[count + i] = chunk.probe[matching[i]];
        build[count + i] = chunk.build[matching[i]];
      }
      count += matching.length;
      return count < limit;
    });
    return { probe: probeRows.array.subarray(0, count), build: buildRows.array.subarray(0, count) };
  }

  /** For each probe row, a build row that matches it, or -1. */
  private anyMatches(): Int32Array {
    const { slots } = this.candidates;
    if (this.conditions.length === 0) return slots;
    const matches = newInts(this.space, slots.length).fill(-1);
    const note = (chunk: Pairs, matching: Int32Array): boolean => {
      for (const position of matching) {
        matches[chunk.probe[position]] = chunk.build[position];
        slots[chunk.probe[position]] = -1;
      }
      return true;
    };
    // One match decides a row, so try a few candidates for each row before all those of a frequent key.
    for (const maxPerRow of this.table.hasRepeats ? [1, 32, undefined] : [1]) this.forEachChunk(note, maxPerRow);
    return matches;
  }

  private marksOf(matches: Int32Array): LazyColumn {
    return lazyColumn(BOOLEAN, () => {
      const [marks, slice] = allocateArray(this.space, 'u8', matches.length);
      for (let row = 0; row < marks.length; row++) marks[row] = Number(matches[row] >= 0);
      return plain(slice);
    });
  }

  /** Adds the unmatched probe rows in their order and, for a full join, the unmatched build rows at the end. */
  private withUnmatched(matches: Pairs): Pairs {
    const buildRows = this.spec.type === 'full' ? this.build.count : 0;
    const { probe, build } = newPairs(this.space, matches.probe.length + this.probe.count + buildRows);
    let count = 0;
    const add = (probeRow: number, buildRow: number): void => {
      probe[count] = probeRow;
      build[count++] = buildRow;
    };
    for (let row = 0, next = 0; row < this.probe.count; row++) {
      const first = next;
      for (; next < matches.probe.length && matches.probe[next] === row; next++) add(row, matches.build[next]);
      if (next === first) add(row, -1);
    }
    if (buildRows > 0) {
      const [isMatched] = allocateZeros(this.space, 'u8', buildRows);
      for (const row of matches.build) isMatched[row] = 1;
      for (let row = 0; row < buildRows; row++) if (!isMatched[row]) add(-1, row);
    }
    return { probe: probe.subarray(0, count), build: build.subarray(0, count) };
  }
}

/** The probe rows that have a match, or else those that have none. */
function listRows(space: Workspace, matches: Int32Array, wantsMatched: boolean): Int32Array {
  const rows = newInts(space, matches.length);
  const count = joinKernels(space.heap).listRows(rows.length, wantsMatched, matches.byteOffset, rows.byteOffset);
  return rows.subarray(0, count);
}

function isSequential(numbers: Int32Array): boolean {
  for (let i = 0; i < numbers.length; i++) if (numbers[i] !== i) return false;
  return true;
}

/** Rows come out in the order of the probe side, and a row's matches in the order of the build side. */
export function joinRows(space: Workspace, probe: Rows, table: JoinTable, spec: JoinSpec): Rows {
  return new Join(space, probe, table, spec).run();
}
