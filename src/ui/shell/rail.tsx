import { Keyboard } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from '../common/store.ts';
import { IconButton } from '../components/button.tsx';
import { ThemeButton } from '../components/theme-button.tsx';
import { GuideButtons } from '../guides/guides.tsx';
import { openDialog } from './dialogs.ts';
import { PANELS, openPanel } from './panels.ts';
import { ShortcutsDialog } from './shortcuts-dialog.tsx';

export function Rail(): ReactNode {
  const panel = useStore(openPanel);
  return (
    <nav className="rail" aria-label="Panels">
      <img src="icon.svg" alt="Kindling" width={26} height={26} />
      {PANELS.map(({ name, icon }) => (
        <IconButton
          key={name}
          icon={icon}
          label={name}
          aria-pressed={panel === name}
          onClick={() => openPanel.set(panel === name ? undefined : name)}
        />
      ))}
      <GuideButtons />
      <span className="spacer" />
      <IconButton
        icon={Keyboard}
        label="Keyboard shortcuts"
        shortcut="?"
        onClick={() => openDialog.set(ShortcutsDialog)}
      />
      <ThemeButton />
    </nav>
  );
}
