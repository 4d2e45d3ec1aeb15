import { Copy, Shrink, SquarePlus, Trash2, Wrench, Zap } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { blocksOf, policyOf, titleOf } from '../../io/tables/catalog/entry.ts';
import { unitMargin } from '../../io/tables/catalog/overview.ts';
import type { LocatedEntry } from '../../io/tables/catalog/snapshot.ts';
import { damageTable, encodeTable, repairTables, replicateTable } from '../../io/tables/operators/maintenance.ts';
import { TABLE_KIND } from '../../io/tables/operators/save.ts';
import { countOf } from '../common/format.ts';
import { Button, IconButton } from '../components/button.tsx';
import { RemovalDialog } from '../components/dialog.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import { ShardMap } from './shard-map.tsx';
import { useDamage, type StorageView } from './use-storage.ts';

function Health({ margin, lost }: { margin: number; lost: number }): ReactNode {
  const losses = lost > 0 ? `${countOf(lost, 'piece')} missing or damaged.` : 'Every piece is intact.';
  if (margin < 0) return <span className="danger-text">{losses} It cannot be read.</span>;
  const spare =
    margin === 0
      ? 'It can be read, with nothing to spare.'
      : `It survives the loss of any ${margin > 1 ? `${margin} nodes` : 'one node'}.`;
  return (
    <span className={lost > 0 ? 'warning-text' : 'muted'}>
      {losses} {Number.isFinite(margin) && spare}
    </span>
  );
}

interface TableDetailsProps extends Pick<StorageView, 'act'> {
  found: LocatedEntry;
  nodes: string[];
}

export function TableDetails({ found, nodes, act }: TableDetailsProps): ReactNode {
  const workspace = useWorkspace();
  const { storage } = workspace.runner.manager.services;
  const { damaged, isChecking } = useDamage(storage, found);
  const [selected, setSelected] = useState<string>();
  const [asksToDrop, setAsksToDrop] = useState(false);
  const { unit } = found;
  const { name } = unit;
  const shards = blocksOf(unit).flatMap((block) => block.pieces);
  const intact = shards.filter(({ at, file }) => at && !damaged.has(file));
  const target = intact.find(({ file }) => file === selected);
  const runPlan = (plan: Plan<void>): void => act((run) => storage.cluster.runAction(plan, run));

  function damage(): void {
    const { file } = target ?? intact[Math.floor(Math.random() * intact.length)];
    setSelected(undefined);
    runPlan(damageTable([], { name, file }));
  }

  function repair(): void {
    act(async (run) => {
      const report = await storage.cluster.runAction(repairTables([], { name, acceptLoss: false }), run);
      const done =
        report.repaired > 0 ? `Rebuilt and verified ${countOf(report.repaired, 'piece')}.` : 'No piece was rebuilt.';
      if (report.damaged === 0) return done;
      return {
        tone: 'warning',
        text: `${done} There is no node free for ${countOf(report.damaged, 'piece')}: bring the others online.`,
      };
    });
  }

  function drop(): void {
    setAsksToDrop(false);
    act(async () => {
      await (await storage.store()).drop(name, true);
      return `Dropped the ${titleOf(unit)}.`;
    });
  }

  return (
    <div className="table-details" aria-busy={isChecking}>
      <ShardMap
        blocks={blocksOf(unit)}
        nodes={nodes}
        damaged={damaged}
        selected={target?.file}
        onSelect={setSelected}
      />
      <div className="table-health">
        <p role="status">
          {isChecking ? (
            <span className="muted">Checking every piece…</span>
          ) : (
            <Health margin={unitMargin(unit, damaged)} lost={shards.length - intact.length} />
          )}
        </p>
        {unit.kind === TABLE_KIND && (
          <IconButton
            icon={SquarePlus}
            label="Open in a new cell"
            onClick={() => workspace.appendAndRun(`spark.table(${JSON.stringify(name)})`)}
          />
        )}
        <IconButton icon={Trash2} label={`Drop ${name}`} onClick={() => setAsksToDrop(true)} />
      </div>
      <div className="storage-buttons">
        {policyOf(unit) === 'replicated' ? (
          <Button icon={Shrink} onClick={() => runPlan(encodeTable([], { name }))}>
            Encode now
          </Button>
        ) : (
          <Button icon={Copy} onClick={() => runPlan(replicateTable([], { name }))}>
            Replicate
          </Button>
        )}
        <Button icon={Zap} disabled={intact.length === 0} onClick={damage}>
          {target ? 'Damage this piece' : 'Damage a piece'}
        </Button>
        <Button icon={Wrench} onClick={repair}>
          Repair
        </Button>
      </div>
      {asksToDrop && (
        <RemovalDialog
          title={`Drop the ${titleOf(unit)}?`}
          onClose={() => setAsksToDrop(false)}
          verb="Drop"
          onConfirm={drop}
        >
          It will be gone from every node for good.
        </RemovalDialog>
      )}
    </div>
  );
}
