import * as Plot from '@observablehq/plot';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { PlotCall } from '../../api/outputs/output.ts';
import { PLOT_FUNCTIONS } from '../../api/plot/names.ts';
import { isSafeLink } from '../../notebook/prose/safe-link.ts';
import { useWidth } from '../components/use-layout.ts';
import { drawFitted } from './plot/draw-fitted.ts';

const LIBRARY = Plot as unknown as Record<string, (...args: unknown[]) => unknown>;
const XLINK = 'http://www.w3.org/1999/xlink';

/** Makes the calls that the kernel recorded. Their arguments are data, so none of the notebook's code runs here. */
export function replayOptions(call: PlotCall): Plot.PlotOptions {
  // Preserves object identity, because Plot facets a mark only if its data is the same array as the facet's.
  const revived = new Map<object, unknown>();

  function revive(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (!revived.has(value)) revived.set(value, Array.isArray(value) ? value.map(revive) : reviveObject(value));
    return revived.get(value);
  }

  function reviveObject(value: object): unknown {
    if (Object.getPrototypeOf(value) !== Object.prototype) return value;
    const fields = Object.fromEntries(Object.entries(value).map(([key, field]) => [key, revive(field)]));
    if (typeof fields.$plotCall !== 'string') return fields;
    const { $plotCall: name, args, ...spreadOver } = fields;
    if (!PLOT_FUNCTIONS.has(name)) throw new Error(`Plot has no function "${name}".`);
    const result = LIBRARY[name](...(args as unknown[]));
    return Object.keys(spreadOver).length > 0 ? { ...(result as object), ...spreadOver } : result;
  }

  return revive(call.args[0]) as Plot.PlotOptions;
}

/** Keeps only links to the web, and makes them open in a new tab. */
function sanitizeLinks(root: Element): void {
  for (const link of root.querySelectorAll('a')) {
    const href = link.getAttributeNS(XLINK, 'href') ?? link.getAttribute('href') ?? '';
    link.removeAttributeNS(XLINK, 'href');
    if (isSafeLink(href)) link.setAttribute('href', href);
    else link.removeAttribute('href');
    link.setAttribute('target', '_blank');
    link.setAttribute('rel', 'noopener noreferrer');
  }
}

function tidy(chart: Element): void {
  sanitizeLinks(chart);
  // Plot labels its marks, but screen readers ignore a label on an element without a role.
  for (const part of chart.querySelectorAll('[aria-label]:not([role])')) part.setAttribute('role', 'group');
}

/** Labels are measured, so a chart that was drawn while fonts were loading is drawn again. */
function useHasFont(): boolean {
  const [hasFont, setHasFont] = useState(document.fonts.status === 'loaded');
  useEffect(() => void document.fonts.ready.then(() => setHasFont(true)), []);
  return hasFont;
}

export default function PlotView({ call }: { call: PlotCall }): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const width = useWidth(container);
  const hasFont = useHasFont();
  useEffect(() => {
    if (width === 0) return undefined;
    const chart = drawFitted({ width, ...replayOptions(call) }, container.current!);
    tidy(chart);
    // Marks that follow the pointer are drawn later, links included.
    const observer = new MutationObserver(() => tidy(chart));
    observer.observe(chart, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, [call, width, hasFont]);
  return <div ref={container} className="plot-view" />;
}
