import { Network, X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Button, IconButton } from '../../components/button.tsx';
import { labelOf, preciseText } from './graph-part.ts';
import { NeighborList } from './neighbor-list.tsx';
import type { Exploration } from './use-exploration.ts';

interface DetailsProps {
  exploration: Exploration;
  vertex: number;
  onClose: () => void;
}

export function VertexDetails({ exploration, vertex, onClose }: DetailsProps): ReactNode {
  const { output, part, roles, select, expand } = exploration;
  const panel = useRef<HTMLDivElement>(null);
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
            <dd>{preciseText(part.values[column][vertex])}</dd>
          </div>
        ))}
      </dl>
      <NeighborList exploration={exploration} vertex={vertex} onChoose={walkTo} />
    </div>
  );
}
