import { use, useMemo, useState } from 'react';
import { describeExtent } from '../../../api/graph/views/captions.ts';
import type { GraphOutput, GraphPart } from '../../../api/outputs/graph-outputs.ts';
import { countOf, formatCount } from '../../common/format.ts';
import { HasWorkers, useAsk } from '../context/output-context.ts';
import { explainPart } from './caption.ts';
import { encode, type Roles } from './encodings.ts';
import { joinParts, type GrownPart } from './graph-part.ts';
import { usePlacedPart, withMoves, type Point } from './layout.ts';
import type { Scene } from './renderer.ts';

/** The state of a graph view. The view in the notebook and the enlarged one share it. */
export interface Exploration {
  output: GraphOutput;
  part: GraphPart;
  /** Absent until the layout ends. */
  scene: Scene | undefined;
  roles: Roles;
  selected: number | undefined;
  /** How much of the graph is drawn. */
  extent: string;
  /** Why that much is drawn, and no more. */
  explanation: string;
  /** The status message of the last expansion. */
  status: string;
  setRoles: (roles: Roles) => void;
  select: (vertex: number | undefined) => void;
  move: (vertex: number, to: Point) => void;
  /** Draws a vertex and its neighbours, and selects it. Absent if there is nothing more to get. */
  expand: ((id: string) => void) | undefined;
}

const FETCHING = 'Fetching neighbours…';

function describeGrowth(neighbors: number, remaining: number): string {
  if (neighbors === 0) return 'All of its neighbours are drawn.';
  return `Added ${countOf(neighbors, 'neighbour')}. ${remaining > 0 ? `${formatCount(remaining)} more to go.` : 'That is all.'}`;
}

export function useExploration(output: GraphOutput): Exploration {
  const ask = useAsk();
  const [part, setPart] = useState<GrownPart>({ ...output, expansions: [] });
  const [roles, setRoles] = useState(output.roles);
  const [selected, setSelected] = useState<number>();
  const [status, setStatus] = useState('');
  const [moves, setMoves] = useState(new Map<number, Point>());
  const placed = usePlacedPart(output, part, use(HasWorkers));
  const scene = useMemo(
    () =>
      placed && { part: withMoves(placed, moves), encoding: encode(output, placed, roles), directed: output.directed },
    [output, placed, moves, roles],
  );

  async function expand(around: string): Promise<void> {
    // Expansions must not overlap, because the indices in a reply are relative to the part that was sent.
    if (status === FETCHING) return;
    setStatus(FETCHING);
    const added = await ask!(output, 'expandVertex', { around, drawn: part.ids });
    const joined = joinParts(part, added, around);
    setPart(joined);
    setSelected(joined.ids.indexOf(around));
    setStatus(describeGrowth(added.ids.filter((id) => id !== around).length, added.remaining));
  }

  const explanation = useMemo(() => explainPart(output, part), [output, part]);
  return {
    ...{ output, part, scene, roles, selected, status, explanation, setRoles },
    extent: describeExtent(part.ids.length, part.drawnEdges, output),
    select(vertex) {
      setSelected(vertex);
      setStatus((current) => (current === FETCHING ? current : ''));
    },
    move: (vertex, { x, y }) => setMoves((earlier) => new Map(earlier).set(vertex, { x, y })),
    expand:
      ask && !output.isWhole ? (id) => void expand(id).catch(({ message }: Error) => setStatus(message)) : undefined,
  };
}
