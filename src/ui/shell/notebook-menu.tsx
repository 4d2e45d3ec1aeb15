import { Download, Ellipsis, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Menu, MenuItem } from '../components/menu.tsx';
import { useWorkspace } from '../workspace.ts';

/** What is done to the notebook as a whole, and not often enough for a button of its own. */
export function NotebookMenu(): ReactNode {
  const workspace = useWorkspace();
  return (
    <Menu label="Share, export and more" icon={Ellipsis}>
      <MenuItem
        icon={Download}
        label="Save as Markdown"
        shortcut="Ctrl+S"
        onSelect={() => workspace.saveAsMarkdown()}
      />
      <hr />
      <MenuItem icon={RotateCcw} label="Restart and clear variables" onSelect={() => workspace.runner.restart()} />
    </Menu>
  );
}
