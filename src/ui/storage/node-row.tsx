import { Server, ServerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Overview } from '../../io/tables/catalog/overview.ts';

interface NodeRowProps {
  nodes: Overview['nodes'];
  onToggle: (name: string, isOffline: boolean) => void;
}

/** A switch for each node, above its column of the maps. */
export function NodeRow({ nodes, onToggle }: NodeRowProps): ReactNode {
  return (
    <div className="node-row piece-grid" role="group" aria-label="Storage nodes">
      <span className="muted">Nodes</span>
      {nodes.map(({ name, state }) => {
        const label = state === 'offline' ? `Bring ${name} online` : `Take ${name} offline`;
        const Icon = state === 'online' ? Server : ServerOff;
        return (
          <button
            key={name}
            type="button"
            data-state={state}
            aria-label={label}
            title={label}
            onClick={() => onToggle(name, state !== 'offline')}
          >
            <Icon aria-hidden />
            {name.replace('node-', '')}
          </button>
        );
      })}
    </div>
  );
}
