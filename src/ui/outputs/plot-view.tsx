import { useEffect, useRef, type ReactNode } from 'react';
import type { PlotCall } from '../../api/output.ts';
import { useWidth } from '../components/use-layout.ts';
import { sanitizeLinks } from './links.ts';
import { replayPlot } from './plot-replay.ts';

export default function PlotView({ call }: { call: PlotCall }): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const width = useWidth(container);
  useEffect(() => {
    if (width === 0) return undefined;
    const chart = replayPlot(call, width);
    sanitizeLinks(chart);
    // Plot names its marks, but screen readers drop a name that has no role.
    for (const part of chart.querySelectorAll('[aria-label]:not([role])')) {
      part.setAttribute('role', part.childElementCount > 0 ? 'group' : 'img');
    }
    // Marks that follow the pointer are drawn later, links included.
    const observer = new MutationObserver(() => sanitizeLinks(chart));
    observer.observe(chart, { childList: true, subtree: true });
    container.current!.replaceChildren(chart);
    return () => observer.disconnect();
  }, [call, width]);
  return <div ref={container} className="plot-view" />;
}
