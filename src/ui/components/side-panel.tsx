import type { ReactNode } from 'react';
import './surfaces.css';

interface SidePanelProps {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function SidePanel({ title, actions, children }: SidePanelProps): ReactNode {
  return (
    <aside className="side-panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {actions}
      </header>
      <div className="side-panel-body">{children}</div>
    </aside>
  );
}
