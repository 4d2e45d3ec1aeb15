import { useState, type ReactNode } from 'react';
import type { StoredBlock } from '../../io/tables/catalog/entry.ts';
import { shardLabel, roleOf } from '../../io/tables/coding/policies.ts';
import { countOf } from '../common/format.ts';
import { Button } from '../components/button.tsx';

const INITIAL_BLOCKS_SHOWN = 8;
const LEGEND = ['replica', 'data', 'parity', 'damaged', 'missing'];

interface ShardMapProps {
  blocks: StoredBlock[];
  nodes: string[];
  damaged: ReadonlySet<string>;
  selected: string | undefined;
  onSelect: (file: string | undefined) => void;
}

/** A row for each block and a column for each node. A missing shard is drawn on the node that it was written to. */
export function ShardMap({ blocks, nodes, damaged, selected, onSelect }: ShardMapProps): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? blocks : blocks.slice(0, INITIAL_BLOCKS_SHOWN);

  function renderShard({ policy, pieces }: StoredBlock, number: number, node: string): ReactNode {
    const present = pieces.findIndex(({ at }) => at?.name === node);
    const index = present >= 0 ? present : pieces.findIndex((shard) => !shard.at && shard.node === node);
    if (index < 0) return <span key={node} className="shard" />;
    const { file, at } = pieces[index];
    const fault = at ? (damaged.has(file) ? 'damaged' : undefined) : 'missing';
    const name = shardLabel(policy, index);
    const label = `Block ${number}, ${name} on ${node}${fault ? `, ${fault}` : ''}`;
    return (
      <button
        key={node}
        type="button"
        className="shard"
        data-kind={fault ?? roleOf(policy, index)}
        aria-label={label}
        title={label}
        aria-pressed={file === selected}
        disabled={fault !== undefined}
        onClick={() => onSelect(file === selected ? undefined : file)}
      >
        {name.replace(/\B\w+ /, '').toUpperCase()}
      </button>
    );
  }

  return (
    <div className="shard-map" role="group" aria-label="Pieces on nodes">
      {shown.map((block, i) => (
        <div key={i} className="shard-grid">
          <span className="muted">Block {i + 1}</span>
          {nodes.map((node) => renderShard(block, i + 1, node))}
        </div>
      ))}
      {shown.length < blocks.length && (
        <Button variant="quiet" onClick={() => setShowsAll(true)}>
          Show all {countOf(blocks.length, 'block')}
        </Button>
      )}
      <ul className="shard-legend muted" aria-label="Legend">
        {LEGEND.map((kind) => (
          <li key={kind}>
            <span className="shard" data-kind={kind} />
            {kind}
          </li>
        ))}
      </ul>
    </div>
  );
}
