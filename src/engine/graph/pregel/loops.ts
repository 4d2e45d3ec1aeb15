import type { Heap } from '../../core/memory/heap.ts';
import type { Numbers } from '../../data/columns/read.ts';
import { compile, type RowReader } from '../functions/rows.ts';
import { loopSource } from './loop-source.ts';
import { SIDES, type Functions, type Mailbox, type Side, type SideState, type State } from './state.ts';
import type { Tracer } from './tracer.ts';
import type { VertexStore } from './vertex-store.ts';

const MAX_CACHED_PROGRAMS = 4;

/** One edge partition as the loops read it. */
export interface PartitionView extends Record<Side, Int32Array> {
  /** The partition's first slot at each end. */
  bases: Record<Side, number>;
  offsets: Int32Array;
  localSources: Int32Array;
  /** A column of plain numbers is read directly. */
  attributes: { numbers: Numbers | undefined; read: RowReader }[];
  bySource: { offsets: Int32Array; localTargets: Int32Array; origins: Int32Array } | undefined;
}

interface Bindings extends Functions<unknown> {
  store: VertexStore;
  tracer: Tracer | undefined;
  copy: (message: unknown) => unknown;
  /** Called with a result that has a field outside the program's columns, or that is no object. */
  onUnknownField: (result: unknown, name?: string) => void;
}

/** Each loop covers the positions `from` up to `to` of its list. */
interface Loops {
  /** Binds the running task's functions, store and tracer. */
  bind(bindings: Bindings): void;
  /** Sends along the active arcs of the local targets. */
  scanAll(view: PartitionView, from: number, to: number, stamp: number): void;
  /** Sends along the arcs of the targets in `activeSlots`, other than those that `scanSources` covers. */
  scanTargets(view: PartitionView, from: number, to: number, stamp: number): void;
  scanSources(view: PartitionView, from: number, to: number): void;
  /**
   * With `mergeSourceMessages`, replaces `scanAll` for a program that `isSourceOnly`. It returns false, so that
   * `scanAll` runs instead, if a source sends anything but one number or throws. The error is not reported, since the
   * source may have no active arc.
   */
  computeSourceMessages(view: PartitionView, from: number, to: number, stamp: number): boolean;
  mergeSourceMessages(view: PartitionView, from: number, to: number, stamp: number): void;
  /** Merges messages from an outbox into the vertices' inbox. */
  collect(vertices: Int32Array, values: Float64Array, from: number, to: number, readObject: RowReader): void;
  /** Runs the vertex program on the inbox's receivers. */
  update(from: number, to: number, stamp: number): void;
}

interface MailboxView {
  kinds: Uint8Array;
  values: Float64Array;
  receivers: Int32Array;
  /** The running task's state for this mailbox. `end` is the next free index in `receivers`. */
  taskState: { end: number; delivered: number; objects: Map<number, unknown> };
}

export interface SideView {
  mirrors: Float64Array[];
  activeSlots: Int32Array;
  activeCounts: Int32Array;
  mail: { inbox: MailboxView; vertices: Int32Array; values: Float64Array; segments: Int32Array } | undefined;
}

interface StateView {
  cells: Float64Array[];
  stamps: Int32Array;
  activeSources: Uint8Array;
  inbox: MailboxView;
  sourceMessages: Float64Array | undefined;
  sides: Record<Side, SideView>;
  /** For each column, 1 if `update` has changed it. */
  written: Uint8Array;
}

export interface CompiledProgram extends StateView {
  loops: Loops;
  /** Differs between any two compilations on a thread. */
  label: string;
}

function viewMailbox(heap: Heap, { kinds, values, receivers }: Mailbox): MailboxView {
  const taskState = { end: 0, delivered: 0, objects: new Map() };
  return { kinds: heap.view(kinds), values: heap.view(values), receivers: heap.view(receivers), taskState };
}

function viewSide(heap: Heap, { mirrors, activeSlots, activeCounts, mail }: SideState): SideView {
  return {
    mirrors: mirrors.map((mirror) => heap.view(mirror)),
    activeSlots: heap.view(activeSlots),
    activeCounts: heap.view(activeCounts),
    mail: mail && {
      inbox: viewMailbox(heap, mail.inbox),
      vertices: heap.view(mail.outbox.vertices),
      values: heap.view(mail.outbox.values),
      segments: heap.view(mail.outbox.segments),
    },
  };
}

function scopeOf({
  cells,
  stamps,
  activeSources,
  inbox,
  sourceMessages,
  sides,
  written,
}: StateView): Record<string, unknown> {
  const scope: Record<string, unknown> = { stamps, activeSources, sourceMessages, written };
  function addMailbox(box: string, { kinds, values, receivers, taskState }: MailboxView): void {
    const names = { Kinds: kinds, Values: values, Receivers: receivers, TaskState: taskState };
    for (const [name, value] of Object.entries(names)) scope[box + name] = value;
  }
  cells.forEach((numbers, column) => (scope[`cells${column}`] = numbers));
  addMailbox('vertices', inbox);
  for (const side of SIDES) {
    const { mirrors, activeSlots, mail } = sides[side];
    mirrors.forEach((mirror, i) => (scope[`${side}Mirror${i}`] = mirror));
    scope[`${side}ActiveSlots`] = activeSlots;
    if (mail) addMailbox(side, mail.inbox);
  }
  return scope;
}

let compilations = 0;

function compileProgram(heap: Heap, state: State): CompiledProgram {
  const view = {
    cells: state.cells.map(({ numbers }) => heap.view(numbers)),
    stamps: heap.view(state.stamps),
    activeSources: heap.view(state.activeSources),
    inbox: viewMailbox(heap, state.inbox),
    sourceMessages: state.sourceMessages && heap.view(state.sourceMessages),
    sides: { sources: viewSide(heap, state.sides.sources), targets: viewSide(heap, state.sides.targets) },
    written: new Uint8Array(state.cells.length),
  };
  return {
    ...view,
    label: `pregel ${++compilations}`,
    loops: compile<Loops>(scopeOf(view), loopSource(state.program)),
  };
}

const programsByHeap = new WeakMap<Heap, Map<string, CompiledProgram>>();

/** Compiles a run's loops once on each executor, so that later supersteps find them optimised. */
export function compiledProgram(heap: Heap, state: State): CompiledProgram {
  const programs = programsByHeap.get(heap) ?? new Map<string, CompiledProgram>();
  const program = programs.get(state.key) ?? compileProgram(heap, state);
  programs.delete(state.key);
  programs.set(state.key, program);
  if (programs.size > MAX_CACHED_PROGRAMS) programs.delete(programs.keys().next().value!);
  programsByHeap.set(heap, programs);
  return program;
}
