import type { ReactNode } from 'react';
import type { LegendEntry, LegendKey } from './encodings.ts';

export function Legend({ entries }: { entries: LegendEntry[] }): ReactNode {
  return entries.map(({ role, column, keys }) => (
    <span key={role} className="legend">
      {role} <b>{column}</b>{' '}
      {keys.map((key, i) => (
        <span key={i} className="legend-key">
          {key.width > 0 && <Mark {...key} />}
          {key.text}{' '}
        </span>
      ))}
    </span>
  ));
}

function Mark({ colors, width }: LegendKey): ReactNode {
  const isRamp = colors.length > 1;
  const background = isRamp ? `linear-gradient(to right, ${colors.join()})` : colors[0];
  return <span style={{ width, height: isRamp ? 8 : width, background }} />;
}
