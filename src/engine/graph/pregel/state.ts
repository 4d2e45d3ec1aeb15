// The working memory of a Pregel program. The mirrors of all partitions are concatenated, and an index among them is
// called a slot.
import { fingerprint } from '../../core/common/fingerprint.ts';
import type { Procedure } from '../../core/driver/job.ts';
import type { Slice } from '../../core/memory/slice.ts';
import type { ShippedClosure } from '../../data/closures/closure.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { Degrees } from '../edges/degrees.ts';
import type { NamedColumn } from '../graph.ts';
import { startsOf, type EdgePartition } from '../partitions/edge-partition.ts';
import type { VertexRanges } from '../partitions/vertex-ranges.ts';

export const SIDES = ['sources', 'targets'] as const;
export type Side = (typeof SIDES)[number];

export type Reader = Side | 'vertex';

export const ACTIVE_DIRECTIONS = ['out', 'in', 'either', 'both'] as const;
export type ActiveDirection = (typeof ACTIVE_DIRECTIONS)[number];

/** What the user's functions read and send. */
export interface Program {
  activeDirection: ActiveDirection;
  /** The vertex columns that are read or written. */
  columns: string[];
  /** The positions in `columns` that the vertex program reads, and that `sendMessage` reads at each end. */
  reads: Record<Reader, number[]>;
  /** The readers that use every column, including any that the run adds. */
  readersOfAll: Reader[];
  attributes: string[];
  /** The members of an edge that are used, other than its ends and attributes. */
  members: readonly string[];
  /** `sendMessage` has no effect but its messages. */
  isSendPure: boolean;
  mergesByAdding: boolean;
  /** Whether each message is recorded when it is sent and when it is received. */
  isTraced?: boolean;
}

export function withColumns(program: Program, names: readonly string[]): Program {
  const columns = [...program.columns, ...names];
  const reads = { ...program.reads };
  for (const reader of program.readersOfAll) reads[reader] = [...columns.keys()];
  return { ...program, columns, reads };
}

/** What a mailbox holds for a slot or a vertex. */
export const Mail = { none: 0, number: 1, object: 2 } as const;

/** One merged message at most for each slot or vertex. An object is held by the task, outside shared memory. */
export interface Mailbox {
  kinds: Slice<'u8'>;
  values: Slice<'f64'>;
  /** The slots or vertices that have a message. Each partition or range has its own segment. */
  receivers: Slice<'i32'>;
}

/** Each partition's messages, sorted by the range that they go to. */
interface Outbox {
  /** `~vertex` if the value is the position of an object in the partition's stream. */
  vertices: Slice<'i32'>;
  values: Slice<'f64'>;
  /** For each partition and then each range, where its messages start and end. */
  segments: Slice<'i32'>;
}

/** The mirrors at one end of the arcs. */
export interface SideState {
  /** The first slot of each partition. */
  bases: number[];
  /** One for each column that is read at this end. */
  mirrors: Slice<'f64'>[];
  /** For sparse supersteps: the active slots, in a segment for each partition and range, and each segment's length. */
  activeSlots: Slice<'i32'>;
  activeCounts: Slice<'i32'>;
  /** Absent if the program never sends to this end. */
  mail: { inbox: Mailbox; outbox: Outbox } | undefined;
}

/** A number, or NaN if `boxes` says what the value is. */
interface CellSlices {
  numbers: Slice<'f64'>;
  boxes: Slice<'i32'>;
}

export interface State {
  /** Equal keys mean equal programs at equal addresses, which can share compiled loops. */
  key: string;
  program: Program;
  ranges: VertexRanges;
  cells: CellSlices[];
  /** Twice the last superstep in which the vertex was active, plus 1 if a mirrored column changed then. */
  stamps: Slice<'i32'>;
  /** For a scan of all arcs: 1 where the source slot's vertex is active. */
  activeSources: Slice<'u8'>;
  inbox: Mailbox;
  /** If the program `isSourceOnly`: the message that each source slot sends along all of its arcs, or NaN for none. */
  sourceMessages: Slice<'f64'> | undefined;
  sides: Record<Side, SideState>;
}

export type Functions<Fn = ShippedClosure> = Record<'sendMessage' | 'mergeMessages', Fn> & { vertexProgram?: Fn };

/** What every task of a run is given. */
export interface Setup {
  state: State;
  functions: Functions;
  /** For each of the program's columns, its values before the run, if it had any. */
  originals: (NamedColumn<Batch> | undefined)[];
  degrees: Degrees;
  /** For each range, its encoded values. */
  arenas: (Slice<'u8'> | undefined)[];
}

export const SEND_MEMBERS: Record<Side, string> = { sources: 'sendToSrc', targets: 'sendToDst' };

/** The ends that `sendMessage` can send to. */
export function receivingSides({ members }: Program): Side[] {
  return SIDES.filter((side) => members.includes(SEND_MEMBERS[side]));
}

/**
 * Whether the message depends on the source alone, as in PageRank. `sendMessage` can then be called once for each
 * source instead of once for each arc.
 */
export function isSourceOnly(program: Program): boolean {
  const { isSendPure, isTraced, reads, attributes } = program;
  const sendsOnlyToTargets = receivingSides(program).join() === 'targets';
  return isSendPure && !isTraced && reads.targets.length === 0 && attributes.length === 0 && sendsOnlyToTargets;
}

async function allocateMailbox(procedure: Procedure, size: number): Promise<Mailbox> {
  return {
    kinds: await procedure.zeros('u8', size),
    values: procedure.allocate('f64', size),
    receivers: procedure.allocate('i32', size),
  };
}

interface Shape {
  program: Program;
  ranges: VertexRanges;
  partitions: readonly EdgePartition[];
}

async function allocateSide(
  procedure: Procedure,
  { program, ranges, partitions }: Shape,
  side: Side,
): Promise<SideState> {
  const bases = startsOf(partitions.map((partition) => partition[side].vertices.length));
  const slots = bases[partitions.length];
  const allocateOutbox = (): Outbox => ({
    vertices: procedure.allocate('i32', slots),
    values: procedure.allocate('f64', slots),
    segments: procedure.allocate('i32', 2 * partitions.length * ranges.count),
  });
  const getsMail = receivingSides(program).includes(side);
  return {
    bases,
    mirrors: program.reads[side].map(() => procedure.allocate('f64', slots)),
    activeSlots: procedure.allocate('i32', slots),
    activeCounts: procedure.allocate('i32', ranges.count * partitions.length),
    mail: getsMail ? { inbox: await allocateMailbox(procedure, slots), outbox: allocateOutbox() } : undefined,
  };
}

/** `functions` are the fingerprints of the user's functions. */
export async function allocateState(procedure: Procedure, shape: Shape, functions: unknown): Promise<State> {
  const { program, ranges } = shape;
  const { vertexCount } = ranges;
  const sourceSlots = shape.partitions.reduce((total, { sources }) => total + sources.vertices.length, 0);
  const state = {
    program,
    ranges,
    cells: program.columns.map(() => ({
      numbers: procedure.allocate('f64', vertexCount),
      boxes: procedure.allocate('i32', vertexCount),
    })),
    stamps: procedure.allocate('i32', vertexCount),
    activeSources: procedure.allocate('u8', sourceSlots),
    inbox: await allocateMailbox(procedure, vertexCount),
    sourceMessages: isSourceOnly(program) ? procedure.allocate('f64', sourceSlots) : undefined,
    sides: {
      sources: await allocateSide(procedure, shape, 'sources'),
      targets: await allocateSide(procedure, shape, 'targets'),
    },
  };
  return { ...state, key: fingerprint([state, functions]) };
}

/** The stamp of a vertex that is active after a superstep, and unchanged. Superstep 0 is the initial message's. */
export function stampOf(superstep: number): number {
  return 2 * superstep;
}

const ACTIVE_SIDES: Record<ActiveDirection, readonly Side[]> = {
  out: ['sources'],
  in: ['targets'],
  either: SIDES,
  both: ['targets'],
};

/** The ends from which a sparse superstep finds its active arcs. */
export function activeSides({ activeDirection }: Program): readonly Side[] {
  return ACTIVE_SIDES[activeDirection];
}
