import { Activity, Cpu } from 'lucide-react';
import { lazy, Suspense, type ReactNode } from 'react';
import type { EventLog } from '../../engine/core/events/event-log.ts';
import { countOf } from '../common/format.ts';
import { useStore } from '../common/store.ts';
import { Button, IconButton } from '../components/button.tsx';
import { ErrorBoundary } from '../components/error-boundary.tsx';
import { host } from '../host/host.ts';
import { useLog } from './state/log-hooks.ts';
import { changeView, monitorView } from './state/monitor-view.ts';
import './monitor.css';

const MonitorPanel = lazy(() => import('./panel/monitor-panel.tsx'));

/** The notebook, with the monitor's panel beside it while that is open. */
export function MonitorDock({ children }: { children: ReactNode }): ReactNode {
  const view = useStore(monitorView);
  return (
    <div className="monitor-dock">
      {children}
      <ErrorBoundary subject="The monitor" resetKey={view}>
        <Suspense>{view && <MonitorPanel view={view} />}</Suspense>
      </ErrorBoundary>
    </div>
  );
}

export function MonitorButtons({ log }: { log: EventLog }): ReactNode {
  const view = useStore(monitorView);
  const alive = useLog(log, ({ executors }) => executors.filter((executor) => executor.alive).length);
  return (
    <>
      <Button
        variant="quiet"
        icon={Cpu}
        title="Executors, mode and scheduler"
        aria-expanded={view?.tab === 'Executors'}
        onClick={() => (view?.tab === 'Executors' ? monitorView.set(undefined) : changeView({ tab: 'Executors' }))}
      >
        {!host.sharesMemory ? 'One thread' : alive === 0 ? 'Starting…' : countOf(alive, 'executor')}
      </Button>
      <IconButton
        icon={Activity}
        label="Monitor"
        className="monitor-toggle"
        aria-expanded={view !== undefined}
        onClick={() => monitorView.set(view ? undefined : { tab: 'Jobs' })}
      />
    </>
  );
}
