import { Download, X } from 'lucide-react';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'react';
import type { KeyboardEvent, ReactNode, PointerEvent, RefObject } from 'react';
import { systemClock } from '../../../engine/core/host/clock.ts';
import type { NotebookRunner } from '../../../notebook/runner/notebook-runner.ts';
import { download } from '../../common/download.ts';
import { Store, useStore } from '../../common/store.ts';
import { IconButton } from '../../components/button.tsx';
import { useWidth } from '../../components/use-layout.ts';
import { labelOfSite } from '../../workspace/current-site.ts';
import type { NotebookDocument } from '../../workspace/notebook-document.ts';
import { useNotebook, useWorkspace } from '../../workspace/workspace.ts';
import { latestRun, revisionOf, runsOf } from '../model/runs.ts';
import { buildTrace } from '../model/trace.ts';
import { usePolledLog } from '../state/log-hooks.ts';
import { changeView, monitorView, TABS, type MonitorView } from '../state/monitor-view.ts';
import { ExecutorsTab } from './executors-tab.tsx';
import { JobsTab } from './jobs-tab.tsx';
import { MemoryTab } from './memory-tab.tsx';
import { RunHeader } from './run-header.tsx';
import { StreamsTab } from './streams-tab.tsx';
import './panel.css';

const MIN_WIDTH_PIXELS = 380;
const RESIZE_STEPS = new Map([
  ['ArrowLeft', 48],
  ['ArrowRight', -48],
]);

/** The width that the user dragged to, kept while the panel is closed. While undefined, the style sheet decides. */
const chosenWidth = new Store<number | undefined>(undefined);

export default function MonitorPanel({ view }: { view: MonitorView }): ReactNode {
  const { runner } = useWorkspace();
  const { manager } = runner;
  const { log } = manager;
  const notebook = useNotebook();
  const id = useId();
  const panel = useRef<HTMLElement>(null);
  const { tab } = view;
  // The executors' speeds change with every heartbeat, which is no reason to draw the jobs again.
  usePolledLog(log, tab, (now) => revisionOf(log.jobs, now) + (tab === 'Jobs' ? '' : log.version));
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    panel.current!.querySelector<HTMLElement>('[aria-selected=true]')!.focus({ preventScroll: true });
    return () => {
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
    };
  }, []);

  const now = systemClock.now();
  const runs = runsOf(log.jobs);
  const latest = latestRun(runs);
  const isFollowing = view.whileLatestIs !== undefined && view.whileLatestIs !== latest?.id;
  const run = (isFollowing ? undefined : runs.find(({ id: each }) => each === view.run)) ?? latest;
  const close = (): void => monitorView.set(undefined);
  const top = useHeadHeight();
  const width = useWidth(panel);
  return (
    <aside
      ref={panel}
      className="monitor-panel"
      aria-label="Monitor"
      style={{ top, height: `calc(100dvh - ${top}px)`, width: useStore(chosenWidth) }}
      onKeyDown={({ key }) => key === 'Escape' && close()}
    >
      <header>
        <Tabs current={tab} controls={id} />
        <IconButton
          icon={Download}
          label="Export a trace for Perfetto"
          disabled={!run}
          onClick={() => exportTrace(runner, notebook)}
        />
        <IconButton icon={X} label="Close the monitor" shortcut="Escape" onClick={close} />
      </header>
      <div id={id} className="monitor-tab" role="tabpanel" tabIndex={-1} aria-label={tab}>
        {run && (tab === 'Jobs' || tab === 'Executors') && (
          <RunHeader log={log} runs={runs} run={run} view={view} now={now} />
        )}
        {tab === 'Jobs' && <JobsTab run={run} view={view} now={now} />}
        {tab === 'Executors' && <ExecutorsTab manager={manager} />}
        {tab === 'Memory' && <MemoryTab memory={log.memory} now={now} />}
        {tab === 'Streams' && <StreamsTab streams={log.streams} />}
      </div>
      <Splitter panel={panel} width={width} />
    </aside>
  );
}

function Tabs({ current, controls }: { current: MonitorView['tab']; controls: string }): ReactNode {
  function step(event: KeyboardEvent): void {
    const direction = ['ArrowLeft', '', 'ArrowRight'].indexOf(event.key) - 1;
    if (Math.abs(direction) !== 1) return;
    const position = (TABS.indexOf(current) + direction + TABS.length) % TABS.length;
    changeView({ tab: TABS[position] });
    (event.currentTarget.children[position] as HTMLElement).focus();
  }
  return (
    <div role="tablist" aria-label="Views of the monitor" onKeyDown={step}>
      {TABS.map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-selected={tab === current}
          aria-controls={controls}
          tabIndex={tab === current ? 0 : -1}
          onClick={() => changeView({ tab })}
        >
          {tab}
        </button>
      ))}
    </div>
  );
}

/** The height of the page's header, which changes as the top bar wraps and notices come and go. */
function useHeadHeight(): number {
  const [height, setHeight] = useState(0);
  useLayoutEffect(() => {
    const head = document.querySelector<HTMLElement>('.sheet-head')!;
    const observer = new ResizeObserver(() => setHeight(head.offsetHeight));
    observer.observe(head);
    return () => observer.disconnect();
  }, []);
  return height;
}

function exportTrace({ manager: { log }, sources }: NotebookRunner, notebook: NotebookDocument): void {
  const trace = buildTrace(log, log.jobs, systemClock.now(), (site, { origin }) => {
    const current = sources.follow(site, origin.run, notebook.cells.get());
    return current ? labelOfSite(notebook.numberOf(current.cell), current) : 'a removed cell';
  });
  download('kindling-trace.json', new Blob([JSON.stringify(trace)], { type: 'application/json' }));
}

/** The panel's left edge, which the pointer and the arrow keys move. */
function Splitter({ panel, width }: { panel: RefObject<HTMLElement | null>; width: number }): ReactNode {
  const resize = (pixels: number): void => chosenWidth.set(Math.max(MIN_WIDTH_PIXELS, pixels));
  function drag({ currentTarget, pointerId, clientX }: PointerEvent): void {
    if (currentTarget.hasPointerCapture(pointerId)) resize(panel.current!.getBoundingClientRect().right - clientX);
  }
  function step({ key }: KeyboardEvent): void {
    if (RESIZE_STEPS.has(key)) resize(panel.current!.offsetWidth + RESIZE_STEPS.get(key)!);
  }
  return (
    <div
      className="monitor-splitter"
      role="separator"
      tabIndex={0}
      aria-label="Width of the monitor"
      aria-orientation="vertical"
      aria-valuenow={Math.round((100 * width) / innerWidth)}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={drag}
      onDoubleClick={() => chosenWidth.set(undefined)}
      onKeyDown={step}
    />
  );
}
