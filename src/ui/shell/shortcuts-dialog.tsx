import { Fragment, type ReactNode } from 'react';
import { Dialog } from '../components/dialog.tsx';
import { CELL_SHORTCUTS, RUN_SHORTCUTS } from '../notebook/shortcuts.ts';

const GROUPS = {
  Anywhere: [
    ...RUN_SHORTCUTS,
    { keys: ['Esc'], description: 'Leave the editor, and select the cell' },
    { keys: ['Ctrl+S'], description: 'Save as Markdown' },
  ],
  'On a selected cell': CELL_SHORTCUTS,
};

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {Object.entries(GROUPS).map(([heading, shortcuts]) => (
        <section key={heading} className="shortcuts">
          <h3>{heading}</h3>
          <dl>
            {shortcuts.map(({ keys, description }) => (
              <Fragment key={description}>
                <dt>{description}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </Fragment>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}
