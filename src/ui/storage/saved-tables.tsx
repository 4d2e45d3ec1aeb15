import { ChevronRight, Server, ServerOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatBytes } from '../../engine/core/common/format.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import { describeUnit, type Overview, type TableInfo } from '../../io/tables/catalog/overview.ts';
import { shardCount } from '../../io/tables/coding/policies.ts';
import { TABLE_KIND } from '../../io/tables/operators/save.ts';
import { countOf } from '../common/format.ts';
import { Callout } from '../components/callout.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import { TableDetails } from './table-details.tsx';
import type { StorageView } from './use-storage.ts';

interface NodeRowProps {
  nodes: Overview['nodes'];
  onToggle: (name: string, isOffline: boolean) => void;
}

/** An online/offline toggle for each node, above its column in the shard maps. */
function NodeRow({ nodes, onToggle }: NodeRowProps): ReactNode {
  return (
    <div className="node-row shard-grid" role="group" aria-label="Storage nodes">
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

function Totals({ tables }: { tables: TableInfo[] }): ReactNode {
  const totals = {
    Data: sumOf(tables.map(({ bytes }) => bytes)),
    'Space used': sumOf(tables.map(({ storedBytes }) => storedBytes)),
    'Saved by encoding': sumOf(tables.map(({ savedBytes }) => savedBytes)),
  };
  return (
    <dl className="storage-totals">
      {Object.entries(totals).map(([name, bytes]) => (
        <div key={name}>
          <dt className="muted">{name}</dt>
          <dd>{formatBytes(bytes)}</dd>
        </div>
      ))}
    </dl>
  );
}

function TableHeading({ table: { name, kind, policy, rows, bytes, storedBytes } }: { table: TableInfo }): ReactNode {
  const size = `${formatBytes(bytes)} stored in ${formatBytes(storedBytes)}`;
  return (
    <>
      <ChevronRight aria-hidden />
      <strong>{name}</strong>
      <span className="badge">{policy === 'replicated' ? `${shardCount(policy)} replicas` : policy}</span>
      <small className="muted">
        {kind === TABLE_KIND ? countOf(rows, 'row') : kind} · {size}
      </small>
    </>
  );
}

export function SavedTables({ overview, act }: { overview: Overview } & Pick<StorageView, 'act'>): ReactNode {
  const { storage } = useWorkspace().runner.manager.services;
  const { nodes, units, canRead, unreadable } = overview;
  const [chosen, setChosen] = useState<string>();
  const openKey = chosen ?? units.at(0)?.key;
  const tables = units.map(describeUnit);
  const toggleNode = (name: string, isOffline: boolean): void =>
    act(async () => (await storage.store()).setOffline(name, isOffline));
  return (
    <>
      {units.length > 0 && <Totals tables={tables} />}
      {nodes.length > 0 && <NodeRow nodes={nodes} onToggle={toggleNode} />}
      {!canRead && (
        <Callout tone="warning">
          Too few nodes are online to know which tables are the latest, so none can be read. Nothing is lost: bring
          nodes online.
        </Callout>
      )}
      {unreadable > 0 && (
        <Callout tone="warning">
          Not listed, because damaged or saved by a newer Kindling: {countOf(unreadable, 'table')}.
        </Callout>
      )}
      {canRead && units.length === 0 && (
        <p className="muted">
          No table is saved yet. <code>{"await df.write.saveAsTable('name')"}</code> keeps one here, on nine storage
          nodes, and <code>{"spark.table('name')"}</code> opens it again without parsing.
        </p>
      )}
      <ul className="saved-tables" aria-label="Saved tables" hidden={units.length === 0}>
        {units.map((found, i) => (
          <li key={found.key}>
            <button
              type="button"
              aria-expanded={found.key === openKey}
              onClick={() => setChosen(found.key === openKey ? '' : found.key)}
            >
              <TableHeading table={tables[i]} />
            </button>
            {found.key === openKey && <TableDetails found={found} nodes={nodes.map(({ name }) => name)} act={act} />}
          </li>
        ))}
      </ul>
    </>
  );
}
