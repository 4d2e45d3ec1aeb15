import { useState, type ReactNode } from 'react';
import type { PlanOutput } from '../../api/outputs/output.ts';
import type { PlanStep } from '../../engine/sql/physical/explain.ts';
import { useAsk } from './context/output-context.ts';
import './plan.css';

const RECORDS_SHOWN = 10;
/** Deeper steps are drawn at this depth, or a long chain would overflow the page. */
const MAX_DEPTH = 24;

interface Branch {
  step: PlanStep;
  inputs: Branch[];
}

function toTrees(steps: PlanStep[]): Branch[] {
  const lists: Branch[][] = [[]];
  for (const step of steps) {
    const depth = Math.min(Math.floor(step.depth), lists.length - 1, MAX_DEPTH);
    const inputs: Branch[] = [];
    lists[depth].push({ step, inputs });
    lists.splice(depth + 1, Infinity, inputs);
  }
  return lists[0];
}

export default function PlanView({ plan }: { plan: PlanOutput }): ReactNode {
  const movesData = plan.sections.some(({ steps }) => steps.some((step) => step.movesData));
  return (
    <div className="plan-view">
      {plan.sections.map(({ title, steps }, i) => (
        <div key={i} role="group" aria-label={title}>
          <strong>{title}</strong>
          <Branches branches={toTrees(steps)} />
        </div>
      ))}
      <div className="output-caption">
        Rows flow up a tree.
        {movesData && (
          <>
            {' '}
            A <mark>marked</mark> step sends them between executors, which ends a stage.
          </>
        )}{' '}
        {plan.handle && <FirstRecords key={plan.handle} plan={plan} />}
      </div>
    </div>
  );
}

function Branches({ branches }: { branches: Branch[] }): ReactNode {
  return (
    <ul>
      {branches.map(({ step: { name, detail, movesData }, inputs }, i) => (
        <li key={i}>
          <p>
            {movesData ? <mark>{name}</mark> : <b>{name}</b>} <code>{detail}</code>
          </p>
          {inputs.length > 0 && <Branches branches={inputs} />}
        </li>
      ))}
    </ul>
  );
}

function FirstRecords({ plan }: { plan: PlanOutput }): ReactNode {
  const ask = useAsk();
  const [text, setText] = useState<string>();
  if (!ask) return null;
  const show = (): void => {
    setText('Computing…');
    ask(plan, 'records', { count: RECORDS_SHOWN }).then(
      (records) => setText(records.join('\n') || 'It is empty.'),
      (error: Error) => setText(error.message),
    );
  };
  return (
    <>
      <button type="button" className="caption-link" onClick={show}>
        Show the first {RECORDS_SHOWN} records
      </button>
      <pre aria-live="polite">{text}</pre>
    </>
  );
}
