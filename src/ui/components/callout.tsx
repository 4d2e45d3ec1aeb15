import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import './surfaces.css';

const ICONS = { info: Info, warning: TriangleAlert, danger: CircleAlert };

/** The result of an action, to be shown in a `Callout`. */
export interface Outcome {
  tone: 'info' | 'warning' | 'danger';
  text: string;
}

interface CalloutProps {
  tone: keyof typeof ICONS;
  actions?: ReactNode;
  children: ReactNode;
}

/** A message in the flow of the page, which screen readers announce. */
export function Callout({ tone, actions, children }: CalloutProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="callout" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon aria-hidden />
      <div className="callout-text">{children}</div>
      {actions}
    </div>
  );
}
