import { FlaskConical } from 'lucide-react';
import { useEffect, useId, useState, type ReactNode } from 'react';
import { formatBytes } from '../../engine/core/common/format.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import { isRunnable } from '../../notebook/cell.ts';
import type { Candidate } from '../../notebook/sampling/dial-controller.ts';
import { Button } from '../components/button.tsx';
import { Field } from '../components/field.tsx';
import { useNotebook, useRunner, useWorkspace } from '../workspace/workspace.ts';
import './sample-dial.css';

const STOPS = [0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1];

function describeFraction(fraction: number): string {
  return fraction === 1 ? 'Full data' : `${percentOf(fraction)} sample`;
}

export function SampleDial(): ReactNode {
  const id = useId();
  const [isOpen, setIsOpen] = useState(false);
  const { fraction } = useRunner(({ dial }) => dial.position);
  return (
    <>
      <Button variant="quiet" icon={FlaskConical} popoverTarget={id} title="Sample dial" data-sampling={fraction < 1}>
        {describeFraction(fraction)}
      </Button>
      <div
        id={id}
        popover="auto"
        className="popover sample-dial"
        role="dialog"
        aria-label="Sample dial"
        onToggle={({ newState }) => setIsOpen(newState === 'open')}
      >
        {isOpen && <DialControls />}
      </div>
    </>
  );
}

function describeCandidate({ name, bytes }: Candidate): string {
  return bytes === undefined ? name : `${name} (${formatBytes(bytes)})`;
}

/** Undefined until they have been measured. */
function useCandidates(): Candidate[] | undefined {
  const { dial } = useWorkspace().runner;
  const { cells } = useNotebook();
  const [candidates, setCandidates] = useState<Candidate[]>();
  useEffect(() => {
    dial.candidates(cells.get().filter(isRunnable)).then(setCandidates, () => setCandidates([]));
  }, [dial, cells]);
  return candidates;
}

function DialControls(): ReactNode {
  const { runner } = useWorkspace();
  const { fraction, source } = useRunner(({ dial }) => dial.position);
  const candidates = useCandidates();
  const choices = candidates ?? [];
  const [largest] = choices;
  const isUnlisted = source !== undefined && !choices.some(({ name }) => name === source);
  return (
    <div className="sample-dial-controls">
      <label className="sample-dial-fraction">
        <span>Run the notebook on</span>
        <strong aria-hidden>{describeFraction(fraction)}</strong>
        <input
          type="range"
          autoFocus
          max={STOPS.length - 1}
          value={STOPS.findIndex((stop) => stop >= fraction)}
          aria-valuetext={describeFraction(fraction)}
          onChange={({ target }) => runner.turnDial({ fraction: STOPS[target.valueAsNumber], source })}
        />
      </label>
      <Field label="Source to sample">
        <select
          value={source ?? ''}
          onChange={({ target }) => runner.turnDial({ fraction, source: target.value || undefined })}
        >
          <option value="">{largest ? `The largest: ${largest.name}` : 'The largest'}</option>
          {choices.map((candidate) => (
            <option key={`${candidate.kind} ${candidate.name}`} value={candidate.name}>
              {describeCandidate(candidate)}
            </option>
          ))}
          {isUnlisted && <option>{source}</option>}
        </select>
      </Field>
      <p className="muted">
        {candidates?.length === 0
          ? 'This notebook names no file or saved table yet. The largest that it reads will be sampled.'
          : 'One source is sampled: a graph by forest fire, ratings by user, and else by row. Ids that your cells name are kept. Results are marked, and what you write is kept apart from the full results.'}
      </p>
    </div>
  );
}
