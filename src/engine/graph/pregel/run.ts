import { KindlingError } from '../../core/common/errors.ts';
import type { Block, Lazy, StageSpec } from '../../core/driver/dataset.ts';
import type { Procedure, Job } from '../../core/driver/job.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { shipClosure, type Closure, type ShippedClosure } from '../../data/closures/closure.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { arcsOf, reverseArcs, type Arcs } from '../edges/arcs.ts';
import { degreesOf, type Degrees } from '../edges/degrees.ts';
import { columnsNamed, findColumnReads, findEdgeReads, type Names } from '../functions/rows.ts';
import { analyzeReturns, isAddition, isEmpty } from '../functions/source-analysis.ts';
import { partsOf, type NamedColumn, type LoweredGraph } from '../graph.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import type { VertexRanges } from '../partitions/vertex-ranges.ts';
import { routingOf, type Routing } from './routing.ts';
import type { ArcPartition, Changes, PushReport, SendReport } from './send-phase.ts';
import { activeSides, allocateState, SIDES, SEND_MEMBERS } from './state.ts';
import type { Functions, Program, Setup, Side, State, ActiveDirection, Reader } from './state.ts';
import { isTiny, runSuperstep, type Frontier, type Limits, type Phases, type Delivery } from './superstep.ts';
import { pushTask, sendTask, startTask, tinyTask, updateTask, type Progress } from './tasks.ts';
import type { RangeReport } from './update-phase.ts';

/** A program, and the graph that it runs on. */
export interface RunInput {
  /** The prefix of the stage names in the monitor. */
  name: string;
  program: Program;
  functions: Functions<Lazy<ShippedClosure>>;
  ranges: VertexRanges;
  vertexColumns: readonly NamedColumn[];
  arcs: Arcs;
  degrees: Block<Degrees>;
  /** `bySource` and `routing` are computed only if some superstep is sparse. */
  bySource: readonly Block<EdgePartition>[];
  routing: Record<Side, Block<Routing>>;
}

/** The driver's side of a running program, which runs each phase as a stage. */
export class Run implements Phases {
  /** The columns that have changed at some vertex. */
  readonly written = new Set<number>();
  readonly arenas: (Slice<'u8'> | undefined)[];

  private constructor(
    private readonly procedure: Procedure,
    readonly input: RunInput,
    readonly state: State,
    readonly limits: Limits,
  ) {
    this.arenas = Array.from({ length: input.ranges.count });
  }

  static async open(procedure: Procedure, input: RunInput, maxIter: number): Promise<Run> {
    const { program, ranges, functions } = input;
    const partitions = await procedure.hold(input.arcs.partitions);
    const state = await allocateState(procedure, { program, ranges, partitions }, functions);
    return new Run(procedure, input, state, { arcs: sumOf(partitions.map(({ edges }) => edges)), maxIter });
  }

  get setup(): Lazy<Setup> {
    const { functions, degrees, vertexColumns, program } = this.input;
    const originals = program.columns.map((name) => vertexColumns.find((column) => column.name === name));
    return { state: this.state, functions, originals, degrees, arenas: [...this.arenas] };
  }

  async start(initialMessage: Uint8Array | undefined): Promise<Frontier> {
    const shared = { setup: this.setup, initialMessage };
    const ranges = await this.stage({ name: 'start', task: startTask, shared, partitions: this.input.ranges.count });
    return { superstep: 0, ranges: this.recordReports(ranges) };
  }

  /** Runs one superstep as stages, or a series of tiny ones in one task. */
  async advance(frontier: Frontier): Promise<Pick<Progress, 'metrics' | 'next'>> {
    const { limits, input } = this;
    if (!isTiny(frontier, limits)) {
      const { metrics, next } = await runSuperstep(this, frontier, limits);
      return { metrics: [metrics], next };
    }
    const arcs = input.arcs.partitions.map((_, p) => this.arcsIn(p, true));
    const shared = { setup: this.setup, routing: input.routing, arcs, frontier, limits };
    const [progress] = await this.stage({ name: 'small supersteps', task: tinyTask, shared, partitions: 1 });
    progress.arenas.forEach((arena, range) => this.replaceArena(range, arena));
    for (const column of progress.written) this.written.add(column);
    return progress;
  }

  push(changes: Changes, partitions: RangeReport[]): Promise<PushReport[]> {
    const shared = { setup: this.setup, routing: this.input.routing, changes };
    return this.stage({ name: 'ship to mirrors', task: pushTask, shared, partitions });
  }

  send(changes: Changes, sparse?: { ranges: number[]; partitions: number[] }): Promise<SendReport[]> {
    const { program, arcs } = this.input;
    const read = SIDES.flatMap((side, i) =>
      program.reads[side].map((column) => `${['src', 'dst'][i]}.${program.columns[column]}`),
    );
    const numbers = sparse?.partitions ?? [...arcs.partitions.keys()];
    return this.stage({
      name: `send, reading ${read.join(', ') || 'no vertex column'}`,
      task: sendTask,
      shared: { setup: this.setup, changes, pushed: sparse?.ranges },
      partitions: numbers.map((number) => ({ number, arcs: this.arcsIn(number, sparse !== undefined) })),
    });
  }

  async update(superstep: number, partitions: Delivery[]): Promise<RangeReport[]> {
    const shared = { setup: this.setup, superstep };
    return this.recordReports(await this.stage({ name: 'update', task: updateTask, shared, partitions }));
  }

  free(value: unknown): void {
    this.procedure.free(value);
  }

  close(): void {
    this.procedure.free([this.state, this.arenas]);
  }

  /** State is updated in place, so a lost task throws `IterationStateLost` unless the stage is `repeatable`. */
  async stage<Shared, Own, Output>(spec: StageSpec<Shared, Own, Output> & { repeatable?: boolean }): Promise<Output[]> {
    if (Array.isArray(spec.partitions) && spec.partitions.length === 0) return [];
    return this.procedure.stage({ repeatable: false, ...spec, name: `${this.input.name}: ${spec.name}` });
  }

  private arcsIn(p: number, isSparse: boolean): Lazy<ArcPartition> {
    const { arcs, bySource, program } = this.input;
    const followsSources = isSparse && activeSides(program).includes('sources');
    return {
      partition: arcs.partitions[p],
      attributes: partsOf(arcs.columns, p),
      bySource: followsSources ? bySource[p] : undefined,
    };
  }

  private recordReports(reports: RangeReport[]): RangeReport[] {
    for (const { range, arena, written } of reports) {
      this.replaceArena(range, arena);
      for (const column of written) this.written.add(column);
    }
    return reports;
  }

  replaceArena(range: number, arena: Slice<'u8'> | undefined): void {
    if (this.arenas[range]?.allocation !== arena?.allocation) this.procedure.free(this.arenas[range]);
    this.arenas[range] = arena;
  }
}

interface RunSettings {
  name: string;
  functions: Functions<Closure>;
  activeDirection: ActiveDirection;
}

/** Works out from the functions' source which columns they read, so that only those are mirrored. */
export async function describeRun(
  job: Job,
  { structure, vertexColumns, edgeColumns }: LoweredGraph,
  { name, functions, activeDirection }: RunSettings,
): Promise<RunInput> {
  const { sendMessage, mergeMessages, vertexProgram } = functions;
  const edge = await findEdgeReads('sendMessage', sendMessage.source, Object.values(SEND_MEMBERS));
  const neverSends = !Object.values(SEND_MEMBERS).some((member) => edge.members.includes(member));
  if (neverSends && sendMessage.isPure && !(await isEmpty(sendMessage))) {
    throw new KindlingError(
      'sendMessage never sends, and what it returns is not used. Call e.sendToDst(message) or e.sendToSrc(message).',
      { site: sendMessage.site },
    );
  }
  await analyzeReturns('mergeMessages', mergeMessages);
  const vertex = vertexProgram ? await findColumnReads(vertexProgram.source) : [];
  const names: Record<Reader, Names> = { sources: edge.src, targets: edge.dst, vertex };
  const readersOfAll = [...SIDES, 'vertex' as const].filter((reader) => names[reader] === 'all');
  const existing = readersOfAll.length > 0 ? vertexColumns.map((column) => column.name) : [];
  const columns = [...new Set([...existing, ...Object.values(names).flatMap((read) => (read === 'all' ? [] : read))])];
  const positionsOf = (read: Names): number[] =>
    (read === 'all' ? columns : read).map((column) => columns.indexOf(column));
  const reads = { sources: positionsOf(edge.src), targets: positionsOf(edge.dst), vertex: positionsOf(vertex) };
  const arcs = arcsOf(structure, 'out', columnsNamed('sendMessage', 'edge', edge.attr, edgeColumns));
  const attributes = arcs.columns.map((column) => column.name);

  const { planner, vertices } = structure;
  const { ranges } = vertices;
  const [sources, targets] = SIDES.map((side) => routingOf(planner, { ranges, partitions: arcs.partitions, side }));
  return {
    name,
    program: {
      activeDirection,
      columns,
      reads,
      readersOfAll,
      attributes,
      members: edge.members,
      isSendPure: sendMessage.isPure,
      mergesByAdding: await isAddition(mergeMessages),
    },
    functions: {
      sendMessage: shipClosure(job, sendMessage),
      mergeMessages: shipClosure(job, mergeMessages),
      vertexProgram: vertexProgram && shipClosure(job, vertexProgram),
    },
    ranges,
    vertexColumns,
    arcs,
    degrees: degreesOf(structure),
    bySource: reverseArcs(planner, arcs).partitions,
    routing: { sources, targets },
  };
}
