import { memo, useMemo, type ReactNode } from 'react';
import type { Output } from '../../api/outputs/output.ts';
import type { ErrorData } from '../../engine/core/common/errors.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { sampleMarkIn } from '../../notebook/report/report.ts';
import { AddCell, SampleFraction, AskContext } from '../outputs/context/output-context.ts';
import { ErrorView } from '../outputs/error-view.tsx';
import { OutputView } from '../outputs/output-view.tsx';
import { useCurrentSite } from '../workspace/current-site.ts';
import { useNotebook, useRunner, useWorkspace } from '../workspace/workspace.ts';
import { InputView } from './input/input-view.tsx';

/** An output in an open notebook, where the kernel can be asked, controls work and an error leads to its line. */
export const CellOutput = memo(function CellOutput({ cell, output }: { cell: string; output: Output }): ReactNode {
  const fraction = useRunner((runner) => sampleMarkIn(runner.stateOf(cell).outputs)?.fraction);
  const workspace = useWorkspace();
  const notebook = useNotebook();
  const addCell = useMemo(() => {
    const language = notebook.languageAt(notebook.positionOf(cell) + 1);
    const add = (source: string): void =>
      void workspace.run({ id: notebook.insert(notebook.positionOf(cell) + 1, language, source) });
    return { language, add };
    // A new output may come from a cell whose language has been changed.
    // oxlint-disable-next-line exhaustive-deps
  }, [workspace, notebook, cell, output]);
  return (
    <AskContext value={workspace.runner.ask}>
      <SampleFraction value={fraction}>
        <AddCell value={addCell}>
          <OutputView output={output}>
            {output.kind === 'error' ? (
              <LinkedError cell={cell} error={output.error} />
            ) : output.kind === 'input' ? (
              <InputView cell={cell} input={output} />
            ) : undefined}
          </OutputView>
        </AddCell>
      </SampleFraction>
    </AskContext>
  );
});

function LinkedError({ cell, error }: { cell: string; error: ErrorData }): ReactNode {
  const run = useRunner((runner) => runner.stateOf(cell).run);
  return (
    <ErrorView error={error} placeOf={(site) => <SiteLink site={site} run={run} ifGone="a deleted cell" />}>
      <SiteLink site={error.details.site} run={run} prefix="in " />
    </ErrorView>
  );
}

interface SiteLinkProps {
  site: Site | undefined;
  run: number | undefined;
  prefix?: string;
  ifGone?: string;
}

function SiteLink({ site, run, prefix = '', ifGone }: SiteLinkProps): ReactNode {
  const notebook = useNotebook();
  const current = useCurrentSite(site, run);
  if (!current) return ifGone;
  return (
    <button type="button" onClick={() => notebook.focus(current.cell, 'editor', current.line)}>
      {prefix + current.label}
    </button>
  );
}
