import { useEffect, useState } from 'react';
import { toSettings } from '../../api/read/options.ts';
import type { ClusterManager } from '../../engine/core/cluster/cluster-manager.ts';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { newRunOutsideCells } from '../../engine/core/events/events.ts';
import { flattenPlan } from '../../engine/core/plan/traversal.ts';
import type { FileKind } from '../../io/files/inspect/guess-kind.ts';
import { inspectFile, type Inspection } from '../../io/files/inspect/inspect.ts';
import { useLog } from '../monitor/state/log-hooks.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import type { FileImport } from './plan-imports.ts';
import type { ReadOptions } from './starter-cell.ts';

export interface Choices {
  kind?: FileKind;
  options: ReadOptions;
}

export interface Answer {
  choices: Choices;
  inspection: Inspection;
  notices: string[];
}

let latestRun: number | undefined;

async function inspect(manager: ClusterManager, run: number, name: string, choices: Choices): Promise<Answer> {
  const { kind, options } = choices;
  const failed = (problem: Inspection['problem']): Answer => ({
    choices,
    inspection: { kind: kind ?? 'table', counts: {}, problem },
    notices: [],
  });
  try {
    const plan = inspectFile([], {
      name,
      kind,
      settings: toSettings(options),
      directed: options.directed,
      vertices: options.vertices,
    });
    const outcome = await manager.run({ plan: flattenPlan(plan), origin: { run } });
    return 'error' in outcome
      ? failed(outcome.error)
      : { choices, inspection: outcome.value as Inspection, notices: outcome.notices };
  } catch (error) {
    return failed(toErrorData(error));
  }
}

export function initialChoices({ vertices }: FileImport): Choices {
  return { kind: vertices ? 'graph' : undefined, options: { vertices } };
}

/** Inspects the files in turn, each with its initial choices. It ends early when `signal` aborts. */
export async function inspectAll(manager: ClusterManager, files: FileImport[], signal: AbortSignal): Promise<Answer[]> {
  const run = (latestRun = newRunOutsideCells());
  signal.addEventListener('abort', () => void manager.cancel(run));
  const answers: Answer[] = [];
  for (const file of files)
    if (!signal.aborted) answers.push(await inspect(manager, run, file.name, initialChoices(file)));
  return answers;
}

/** Inspects the file with the latest choices. Returns the result for the previous choices until that is done. */
export function useInspection(name: string, choices: Choices): { answer?: Answer; isReading: boolean } {
  const { manager } = useWorkspace().runner;
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    const run = (latestRun = newRunOutsideCells());
    let isCurrent = true;
    void inspect(manager, run, name, choices).then((found) => isCurrent && setAnswer(found));
    return () => {
      isCurrent = false;
      void manager.cancel(run);
    };
  }, [manager, name, choices]);
  return { answer, isReading: answer?.choices !== choices };
}

/** The stage that the latest inspection is in. */
export function useProgress(): { name: string; done: number; total: number } | undefined {
  const { log } = useWorkspace().runner.manager;
  useLog(log, ({ version }) => version);
  const stage = log.jobs
    .findLast(({ origin }) => latestRun !== undefined && origin.run === latestRun)
    ?.stages.findLast(({ status }) => status === 'running');
  return (
    stage && {
      name: stage.name,
      done: stage.tasks.filter(({ status }) => status === 'succeeded').length,
      total: stage.taskCount,
    }
  );
}
