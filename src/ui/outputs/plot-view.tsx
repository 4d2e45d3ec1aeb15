import { useEffect, useRef, type ReactNode } from 'react';
import type { PlotCall } from '../../api/outputs/output.ts';
import { useWidth } from '../components/use-layout.ts';
import { sanitizeLinks } from './links.ts';
import { replayPlot } from './plot-replay.ts';

function tidy(chart: Element): void {
  sanitizeLinks(chart);
  // Plot names its marks, but screen readers drop a name that has no role.
  for (const part of chart.querySelectorAll('[aria-label]:not([role])')) part.setAttribute('role', 'group');
}

export default function PlotView({ call }: { call: PlotCall }): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const width = useWidth(container);
  useEffect(() => {
    if (width === 0) return undefined;
    const chart = replayPlot(call, width);
    tidy(chart);
    // Marks that follow the pointer are drawn later, links included.
    const observer = new MutationObserver(() => tidy(chart));
    observer.observe(chart, { childList: true, subtree: true });
    container.current!.replaceChildren(chart);
    return () => observer.disconnect();
  }, [call, width]);
  return <div ref={container} className="plot-view" />;
}
