import type { KeyboardEvent } from 'react';
import type { CellCommands } from './cell-commands.ts';

interface Shortcut {
  /** Alternatives. A space separates keys that are pressed one after the other; `Ctrl` also stands for Command. */
  keys: string[];
  description: string;
  perform: (cell: CellCommands) => void;
}

const SEQUENCE_MS = 800;

/** These work in a cell's editor too. */
export const RUN_SHORTCUTS: Shortcut[] = [
  { keys: ['Shift+Enter'], description: 'Run, and go to the next cell', perform: (cell) => cell.runAndAdvance() },
  { keys: ['Ctrl+Enter'], description: 'Run', perform: (cell) => cell.run() },
  { keys: ['Alt+Enter'], description: 'Run, and add a cell below', perform: (cell) => cell.runAndInsert() },
];

/** Jupyter's, for when the cell itself has the focus. */
export const CELL_SHORTCUTS: Shortcut[] = [
  { keys: ['Enter'], description: 'Edit the cell', perform: (cell) => cell.focus('editor') },
  { keys: ['↑', 'K'], description: 'Go to the cell above', perform: (cell) => cell.focusNeighbour(-1) },
  { keys: ['↓', 'J'], description: 'Go to the cell below', perform: (cell) => cell.focusNeighbour(1) },
  { keys: ['Alt+↑'], description: 'Move the cell up', perform: (cell) => cell.move(-1) },
  { keys: ['Alt+↓'], description: 'Move the cell down', perform: (cell) => cell.move(1) },
  { keys: ['A'], description: 'Add a cell above', perform: (cell) => cell.insert('above') },
  { keys: ['B'], description: 'Add a cell below', perform: (cell) => cell.insert('below') },
  { keys: ['Y'], description: 'Change to code', perform: (cell) => cell.changeKind('code') },
  { keys: ['Q'], description: 'Change to SQL', perform: (cell) => cell.changeKind('sql') },
  { keys: ['M'], description: 'Change to Markdown', perform: (cell) => cell.changeKind('markdown') },
  { keys: ['D D'], description: 'Delete the cell', perform: (cell) => cell.remove() },
  { keys: ['Z'], description: 'Bring back the last deleted cell', perform: (cell) => cell.undoRemove() },
  { keys: ['I I'], description: 'Stop', perform: (cell) => cell.stop() },
];

const KEY_NAMES = new Map([
  ['ArrowUp', '↑'],
  ['ArrowDown', '↓'],
]);

let previous = { chord: '', time: 0 };

function chordOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const name = KEY_NAMES.get(key) ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', name].filter(Boolean).join('+');
}

/** For the capturing phase of a cell's element, so that it comes before the editor's own keys. */
export function handleCellKey(event: KeyboardEvent, commands: CellCommands): void {
  const chord = chordOf(event);
  const isSequence = !event.repeat && event.timeStamp - previous.time < SEQUENCE_MS;
  const pressed = isSequence ? [chord, `${previous.chord} ${chord}`] : [chord];
  const isOnCell = event.target === event.currentTarget;
  const shortcut = [...RUN_SHORTCUTS, ...(isOnCell ? CELL_SHORTCUTS : [])].find(({ keys }) =>
    keys.some((key) => pressed.includes(key)),
  );
  previous = { chord: isOnCell && !shortcut ? chord : '', time: event.timeStamp };
  if (!shortcut) return;
  event.preventDefault();
  event.stopPropagation();
  shortcut.perform(commands);
}
