import { useSyncExternalStore, type ReactNode } from 'react';
import type { ErrorData } from '../../engine/errors.ts';
import { Callout } from '../components/callout.tsx';
import { useNotebook } from '../workspace.ts';

export function ErrorView({ error: { name, message, details } }: { error: ErrorData }): ReactNode {
  const notebook = useNotebook();
  const { site } = details;
  const number = useSyncExternalStore(notebook.cells.subscribe, () => (site ? notebook.numberOf(site.cell) : 0));
  return (
    <Callout tone="danger">
      <div className="error-view">
        <strong>{name === 'KindlingError' ? 'Error' : name}</strong>{' '}
        {site && number > 0 && (
          <button type="button" onClick={() => notebook.focus(site.cell, 'editor', site.line)}>
            in cell {number}, line {site.line}
          </button>
        )}
        <p>{message}</p>
      </div>
    </Callout>
  );
}
