import { useContext, useEffect, useState, type ReactNode } from 'react';
import { apartFileName } from '../../../api/sampling/apart.ts';
import { download } from '../../common/download.ts';
import { guardFormulas } from '../../common/formula-guard.ts';
import { SampleFraction } from '../sample-fraction.ts';
import type { TableModel } from './table-model.ts';

/** Downloads the table in its present order, as CSV for a spreadsheet. */
export function DownloadLink({ model }: { model: TableModel }): ReactNode {
  const fraction = useContext(SampleFraction);
  const name = fraction === undefined ? 'table.csv' : apartFileName('table.csv', fraction);
  const [running, setRunning] = useState<AbortController>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => () => running?.abort(), [running]);

  async function start(): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    setRunning(controller);
    setProblem(undefined);
    try {
      const { content } = await guardFormulas(await model.csv(signal));
      if (!signal.aborted) download(name, content);
    } catch (error) {
      if (!signal.aborted) setProblem((error as Error).message);
    }
    if (!signal.aborted) setRunning(undefined);
  }

  return (
    <>
      <button type="button" className="caption-link" onClick={() => (running ? setRunning(undefined) : void start())}>
        {running ? 'Writing… Cancel' : model.reachesAll ? 'Download' : 'Download these rows'}
      </button>
      {problem && (
        <span role="alert" className="table-problem">
          {problem}
        </span>
      )}
    </>
  );
}
