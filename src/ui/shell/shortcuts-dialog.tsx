import { type ReactNode } from 'react';
import { Dialog } from '../components/dialog.tsx';
import { CELL_SHORTCUTS, EDITOR_SHORTCUTS } from '../notebook/shortcuts.ts';

const GROUPS = {
  'In a cell or its editor': [
    ...EDITOR_SHORTCUTS,
    { keys: ['Esc'], description: 'Leave the editor, and select the cell' },
    { keys: ['Ctrl+Space'], description: 'Complete' },
    { keys: ['Ctrl+K Ctrl+I'], description: 'Explain the name at the cursor' },
    { keys: ['F8'], description: 'Go to the next error' },
    { keys: ['Ctrl+S'], description: 'Save as a file' },
  ],
  'On a selected cell': CELL_SHORTCUTS,
};

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={onClose}>
      {Object.entries(GROUPS).map(([heading, shortcuts]) => (
        <section key={heading} className="shortcuts">
          <h3>{heading}</h3>
          <dl>
            {shortcuts.map(({ keys, description }) => (
              <div key={description}>
                <dt>{description}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}
