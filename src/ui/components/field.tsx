import type { ReactNode } from 'react';
import './surfaces.css';

/** A label above one native `input` or `select`, which it names and styles. */
export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}
