import { shipClosure, type Closure } from '../../data/closures/index.ts';
import type { Job } from '../../core/driver/job.ts';
import { KindlingError } from '../../core/common/errors.ts';
import { findResults, isAddition, isEmpty } from '../functions/results.ts';
import { columnsNamed, findColumnReads, findEdgeReads, type Names } from '../functions/rows.ts';
import type { LoweredGraph } from '../graph.ts';
import { arcsOf, turned } from '../partitions/arcs.ts';
import { degreesOf } from '../partitions/degrees.ts';
import { routingOf } from './routing.ts';
import type { RunInput } from './run.ts';
import { SEND_MEMBERS, SIDES, type ActiveDirection, type Functions, type Reader } from './state.ts';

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
  await findResults('mergeMessages', mergeMessages);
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
    bySource: turned(planner, arcs).partitions,
    routing: { sources, targets },
  };
}
