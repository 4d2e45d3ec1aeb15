import type { ReactNode } from 'react';
import type { GraphOutput } from '../../../api/output.ts';
import { countOf, formatRoughly } from '../../format.ts';
import { OTHER_COLOR, rangeOf, vertexColors, type ColorLegend } from './encodings.ts';

export function Legend({ graph }: { graph: GraphOutput }): ReactNode {
  const { legend } = vertexColors(graph);
  const isSizeToo = legend?.kind === 'ramp' && graph.size?.column === graph.color?.column;
  return (
    <>
      {graph.size && !isSizeToo && (
        <span className="legend">
          Size <b>{graph.size.column}</b> {rangeOf(graph.size.values).map(formatRoughly).join(' to ')}
        </span>
      )}
      {legend && (
        <span className="legend">
          {isSizeToo ? 'Size and colour' : 'Colour'} <b>{graph.color?.column}</b> <ColorKey legend={legend} />
        </span>
      )}
    </>
  );
}

function ColorKey({ legend }: { legend: ColorLegend }): ReactNode {
  if (legend.kind === 'ramp') {
    return (
      <>
        {formatRoughly(legend.range[0])}
        <span className="ramp" style={{ background: `linear-gradient(to right, ${legend.colors.join()})` }} />
        {formatRoughly(legend.range[1])}
      </>
    );
  }
  const others = legend.others > 0 ? [{ name: countOf(legend.others, 'other'), color: OTHER_COLOR }] : [];
  return [...legend.shown, ...others].map(({ name, color }, i) => (
    <span key={i}>
      <span className="swatch" style={{ background: color }} />
      {name}
    </span>
  ));
}
