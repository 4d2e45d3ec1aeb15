import type { PlotCall } from '../../api/outputs/output.ts';
import { drawFitted } from './plot/draw-fitted.ts';
import { replayOptions } from './plot-view.tsx';

const WIDTH = 640;
const LINE_HEIGHT = 18;
const SVG = 'http://www.w3.org/2000/svg';

function svgElement(name: string, attributes: Record<string, string | number>, ...content: (Node | string)[]): Element {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...content);
  return element;
}

/** Plot sets titles and legends around a chart in HTML. In a picture each gets a line of its own. */
function stacked(chart: Element): Element {
  const parts = chart.matches('svg') ? [chart] : [...chart.querySelectorAll(':scope > *, [class$="-swatch"]')];
  const rows: Element[] = [];
  let top = 0;
  for (const part of parts.filter((each) => !each.querySelector('[class$="-swatch"]'))) {
    const picture = part.matches('svg') ? part : part.querySelector('svg');
    const height = part === picture ? Number(part.getAttribute('height')) : LINE_HEIGHT;
    const label = part === picture ? [] : [svgElement('text', { x: picture ? 20 : 0, y: 12 }, part.textContent)];
    const content = picture ? [picture.cloneNode(true), ...label] : label;
    rows.push(svgElement('g', { transform: `translate(0 ${top})` }, ...content));
    top += height;
  }
  const style = 'background: white; color: black; font: 12px system-ui, sans-serif';
  return svgElement('svg', { width: WIDTH, height: top, style }, ...rows);
}

/** A chart as an SVG file. It is drawn in the page, since its labels are measured. */
export function plotAsSvg(call: PlotCall): string {
  const container = document.body.appendChild(document.createElement('div'));
  container.style.cssText = `position: fixed; visibility: hidden; width: ${WIDTH}px`;
  try {
    const picture = stacked(drawFitted({ width: WIDTH, ...replayOptions(call) }, container));
    for (const link of picture.querySelectorAll('a')) link.replaceWith(...link.childNodes);
    return new XMLSerializer().serializeToString(picture);
  } finally {
    container.remove();
  }
}
