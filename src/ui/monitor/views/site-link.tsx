import type { ReactNode } from 'react';
import { useCellNumber, useNotebook } from '../../workspace/workspace.ts';

/** Takes the cursor to a line of a cell, for as long as that cell exists. */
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
