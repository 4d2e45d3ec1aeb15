import type { ReactNode } from 'react';
import { useCellNumber, useNotebook } from '../../workspace/workspace.ts';

/** A link that moves the cursor to a line of a cell. It is hidden once the cell is gone. */
export function SiteLink({ site }: { site: { cell: string; line?: number } | undefined }): ReactNode {
  const notebook = useNotebook();
  const number = useCellNumber(site?.cell);
  if (!site || number === 0) return null;
  return (
    <button type="button" className="monitor-link" onClick={() => notebook.focus(site.cell, 'editor', site.line)}>
      cell {number}
      {site.line !== undefined && `, line ${site.line}`}
    </button>
  );
}
