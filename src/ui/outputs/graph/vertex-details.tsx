import { ArrowLeft, ArrowLeftRight, ArrowRight, Network, X } from 'lucide-react';
import { useMemo, useRef, type ReactNode } from 'react';
import type { VertexValue } from '../../../api/graph/views/outputs.ts';
import { Button, IconButton } from '../../components/button.tsx';
import { countOf, formatCount } from '../../format.ts';
import { labelOf, neighborsOf } from './graph-part.ts';
import type { Exploration } from './use-exploration.ts';

const MOST_LISTED = 40;
const WAYS = { out: [ArrowRight, 'to'], in: [ArrowLeft, 'from'], both: [ArrowLeftRight, 'to and from'] } as const;

function valueText(value: VertexValue): string {
  return String(typeof value === 'number' && value % 1 ? Number(value.toPrecision(7)) : value);
}

interface DetailsProps {
  exploration: Exploration;
  vertex: number;
  onClose: () => void;
}

export function VertexDetails({ exploration, vertex, onClose }: DetailsProps): ReactNode {
  const { output, part, roles, select, expand } = exploration;
  const panel = useRef<HTMLDivElement>(null);
  const neighbors = useMemo(() => neighborsOf(part, vertex), [part, vertex]);
  const label = labelOf(part, vertex, roles.label);
  function walkTo(neighbor: number): void {
    select(neighbor);
    panel.current!.focus({ preventScroll: true });
    panel.current!.scrollTop = 0;
  }
  return (
    <div ref={panel} className="popover vertex-details" role="group" aria-label={`Vertex ${label}`} tabIndex={-1}>
      <header>
        <strong>{label}</strong>
        <IconButton icon={X} label="Close the details" onClick={onClose} />
      </header>
      {expand && (
        <Button icon={Network} onClick={() => expand(part.ids[vertex])}>
          Add its neighbours
        </Button>
      )}
      <dl>
        {output.columns.map(({ name }, column) => (
          <div key={column}>
            <dt>{name}</dt>
            <dd>{valueText(part.values[column][vertex])}</dd>
          </div>
        ))}
      </dl>
      <p>
        {countOf(neighbors.length, 'neighbour')} {!output.isWhole && 'drawn'}
      </p>
      <div className="vertex-neighbors">
        {neighbors.slice(0, MOST_LISTED).map(([neighbor, way]) => {
          const [Icon, words] = WAYS[way];
          return (
            <Button key={neighbor} variant="quiet" onClick={() => walkTo(neighbor)}>
              {output.directed && <Icon role="img" aria-label={words} />}
              <span>{labelOf(part, neighbor, roles.label)}</span>
            </Button>
          );
        })}
      </div>
      {neighbors.length > MOST_LISTED && <p>and {formatCount(neighbors.length - MOST_LISTED)} more</p>}
    </div>
  );
}
