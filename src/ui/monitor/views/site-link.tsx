import type { ReactNode } from 'react';
import type { CurrentSite } from '../../../notebook/runner/follow-site.ts';
import { useCurrentSite } from '../../workspace/current-site.ts';
import { useNotebook, useWorkspace } from '../../workspace/workspace.ts';

/** A link that moves the cursor to a line that `run` reported, wherever edits have taken it. */
export function SiteLink({ site, run }: { site: CurrentSite | undefined; run?: number }): ReactNode {
  const notebook = useNotebook();
  const current = useCurrentSite(site, run);
  if (!current) return null;
  return (
    <button type="button" className="monitor-link" onClick={() => notebook.focus(current.cell, 'editor', current.line)}>
      {current.label}
    </button>
  );
}

/** As `SiteLink`, for a line that a job reported. */
export function JobSiteLink({ site, job }: { site: CurrentSite | undefined; job: number }): ReactNode {
  const { jobs } = useWorkspace().runner.manager.log;
  return <SiteLink site={site} run={jobs.findLast(({ id }) => id === job)?.origin.run} />;
}
