import { KindlingError } from '../../core/common/errors.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { plain } from '../../data/columns/build.ts';
import { BOOLEAN } from '../../data/columns/data-types.ts';
import { allocateZeros, GrowingArray } from '../../data/columns/scratch.ts';
import type { DataType } from '../../data/columns/types.ts';
import { allOf, type Bound } from '../bound.ts';
import { selectRows } from '../codegen/evaluate.ts';
import type { LogicalJoinType } from '../logical.ts';
import { lazyColumn, Rows } from '../vectors/rows.ts';
import { gatherInts, newInts, withScratch, type Workspace } from '../vectors/workspace.ts';
import { Candidates, findSlots, int32KeysOf, lookUp, type JoinKey, type JoinTable, type Pairs } from './join-table.ts';
import { checkRowsFit, type MemoryBudget } from './memory-budget.ts';
import { rangeSearch, type JoinRange } from './range-index.ts';

/** The probe side is the left one. Conditions see its columns first, then those of the build side. */
export interface JoinSpec {
  type: Exclude<LogicalJoinType, 'right'>;
  probeKeys: JoinKey[];
  buildKeys: JoinKey[];
  buildTypes: DataType[];
  /** The tests that the keys are equal, which equal hashes do not prove. */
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
    table: JoinTable,
    private readonly spec: JoinSpec,
  ) {
    this.build = Rows.of(table, spec.buildTypes);
    let slots = findSlots(space, table, probe, spec.probeKeys);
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
    const hashesAreExact = int32KeysOf(space, probe, spec.probeKeys) && int32KeysOf(space, this.build, spec.buildKeys);
    this.conditions = [...(hashesAreExact ? [] : spec.keyConditions), ...spec.otherConditions];
  }

  run(): Rows {
    const { space, probe, build } = this;
    const { type } = this.spec;
    if (type === 'mark') {
      const marks = this.markMatches();
      return probe.with([lazyColumn(BOOLEAN, () => plain(marks))]);
    }
    if (type === 'semi' || type === 'anti') return this.keepMarked(type === 'semi' ? 1 : 0);
    const matches = this.conditions.length > 0 ? this.checkedPairs() : this.allPairs();
    const pairs = type === 'inner' ? matches : this.withUnmatched(matches);
    const isOneEach = pairs.probe.length === probe.count && isSequential(pairs.probe);
    if (type === 'single' && pairs.probe.length > probe.count) {
      throw new KindlingError(
        'A subquery that is used as a value gave more than one row. Aggregate it, or use IN or EXISTS.',
      );
    }
    return (isOneEach ? probe : probe.pick(space, pairs.probe)).with(build.pick(space, pairs.build).columns);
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

  private markMatches(): Slice<'u8'> {
    const [marks, slice] = allocateZeros(this.space, 'u8', this.probe.count);
    const { slots } = this.candidates;
    if (this.conditions.length === 0) {
      for (let row = 0; row < slots.length; row++) marks[row] = slots[row] >= 0 ? 1 : 0;
      return slice;
    }
    const mark = (chunk: Pairs, matching: Int32Array): boolean => {
      for (const position of matching) {
        marks[chunk.probe[position]] = 1;
        slots[chunk.probe[position]] = -1;
      }
      return true;
    };
    // One match decides a row, so try a few candidates for each row before all those of a frequent key.
    for (const maxPerRow of [1, 32, undefined]) this.forEachChunk(mark, maxPerRow);
    return slice;
  }

  private keepMarked(wanted: number): Rows {
    const marks = this.space.heap.view(this.markMatches());
    return this.probe.pick(
      this.space,
      positionsWhere(this.space, marks.length, (row) => marks[row] === wanted),
    );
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

function positionsWhere(space: Workspace, rows: number, isKept: (row: number) => boolean): Int32Array {
  const positions = newInts(space, rows);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    positions[count] = row;
    count += +isKept(row);
  }
  return positions.subarray(0, count);
}

function isSequential(numbers: Int32Array): boolean {
  for (let i = 0; i < numbers.length; i++) if (numbers[i] !== i) return false;
  return true;
}

/** Rows come out in the order of the probe side, and a row's matches in the order of the build side. */
export function joinRows(space: Workspace, probe: Rows, table: JoinTable, spec: JoinSpec): Rows {
  const { type, otherConditions, probeKeys, buildTypes } = spec;
  const canLookUp = table.lookup && otherConditions.length === 0 && (type === 'inner' || type === 'left');
  const matches = canLookUp && lookUp(space, table.lookup!, probe, probeKeys);
  if (!matches) return new Join(space, probe, table, spec).run();
  const build = Rows.of(table, buildTypes);
  if (type === 'left' || !matches.includes(-1)) return probe.with(build.pick(space, matches).columns);
  const matched = positionsWhere(space, matches.length, (row) => matches[row] >= 0);
  return probe.pick(space, matched).with(build.pick(space, gatherInts(space, matches, matched)).columns);
}
