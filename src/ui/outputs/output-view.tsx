import { CircleCheck, CircleX } from 'lucide-react';
import { lazy, memo, Suspense, type ReactNode } from 'react';
import type { Output, SummaryOutput } from '../../api/output.ts';
import { Callout } from '../components/callout.tsx';
import { ErrorBoundary } from '../components/error-boundary.tsx';
import { useWorkspace } from '../workspace.ts';
import { ErrorView } from './error-view.tsx';
import { InputView } from './input/input-view.tsx';
import { SampleMark } from './sample-mark.tsx';
import { TableView } from './table-view.tsx';
import { AskContext } from './use-ask.ts';
import './outputs.css';

const PlotView = lazy(() => import('./plot-view.tsx'));
const GraphView = lazy(() => import('./graph/graph-view.tsx'));
const PartitionsView = lazy(() => import('./graph/teaching/partitions-view.tsx'));
const PregelView = lazy(() => import('./graph/teaching/pregel-view.tsx'));

export const OutputView = memo(function OutputView({ cell, output }: { cell: string; output: Output }): ReactNode {
  const { ask } = useWorkspace().runner;
  return (
    <div className="output" data-kind={output.kind}>
      <ErrorBoundary subject="This output" resetKey={output}>
        <Suspense fallback={<p className="muted">Drawing…</p>}>
          <AskContext value={ask}>{viewOf(output, cell)}</AskContext>
        </Suspense>
      </ErrorBoundary>
    </div>
  );
});

function viewOf(output: Output, cell: string): ReactNode {
  switch (output.kind) {
    case 'log':
      return <pre data-level={output.level}>{output.text}</pre>;
    case 'value':
      return <pre>{output.text}</pre>;
    case 'notice':
      return <Callout tone="info">{output.text}</Callout>;
    case 'sample':
      return <SampleMark mark={output} />;
    case 'error':
      return <ErrorView error={output.error} />;
    case 'table':
      return <TableView table={output} />;
    case 'plot':
      return <PlotView call={output.call} />;
    case 'graph':
      return <GraphView graph={output} />;
    case 'partitions':
      return <PartitionsView cut={output} />;
    case 'pregel':
      return <PregelView run={output} />;
    case 'input':
      return <InputView cell={cell} input={output} />;
    case 'check':
      return <CheckView check={output} />;
    case 'summary':
      return <SummaryView summary={output} />;
  }
}

function CheckView({ check: { name, passed, message } }: { check: Extract<Output, { kind: 'check' }> }): ReactNode {
  const Icon = passed ? CircleCheck : CircleX;
  return (
    <p className={passed ? 'check' : 'check danger-text'}>
      <Icon role="img" aria-label={passed ? 'Passed' : 'Failed'} />
      {message ? `${name}: ${message}` : name}
    </p>
  );
}

function SummaryView({ summary }: { summary: SummaryOutput }): ReactNode {
  return (
    <div className="summary">
      <strong>{summary.title}</strong>
      <dl>
        {summary.facts.map(({ name, value }, i) => (
          <div key={i}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
