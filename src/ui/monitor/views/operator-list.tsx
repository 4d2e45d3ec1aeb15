import type { ReactNode } from 'react';
import type { JobRecord } from '../../../engine/core/events/records.ts';
import type { StageOperator } from '../../../engine/core/events/stage-operators.ts';
import { SiteLink } from './site-link.tsx';

/** A stage's operators in the order that records pass through them, each with a link to its line. */
export function OperatorList({ job, operators }: { job: JobRecord; operators: readonly StageOperator[] }): ReactNode {
  return (
    <ol className="operator-list" aria-label="Operators">
      {operators.map(({ name, detail, site }, i) => (
        <li key={i} title={detail}>
          <span>{name}</span> <code>{detail}</code> <SiteLink site={site} run={job.origin.run} />
        </li>
      ))}
    </ol>
  );
}
