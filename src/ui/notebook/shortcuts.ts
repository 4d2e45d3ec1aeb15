import type { KeyboardEvent } from 'react';
import type { CellCommands } from './cell-commands.ts';

interface Shortcut {
  /** Alternatives. A space separates keys that are pressed one after the other; `Ctrl` also stands for Command. */
  keys: string[];
  description: string;
  perform: (cell: CellCommands, chord: string) => void;
}

const SEQUENCE_MS = 800;

/** These work in a cell's editor too. */
export const EDITOR_SHORTCUTS: Shortcut[] = [
  { keys: ['Shift+Enter'], description: 'Run, and go to the next cell', perform: (cell) => cell.runAndAdvance() },
  { keys: ['Ctrl+Enter'], description: 'Run', perform: (cell) => cell.run() },
  { keys: ['Alt+Enter'], description: 'Run, and add a cell below', perform: (cell) => cell.runAndInsert() },
  { keys: ['Ctrl+Shift+-'], description: 'Split the cell at the cursor', perform: (cell) => cell.split() },
];

/** Jupyter's command-mode shortcuts, for when the cell itself has the focus. */
export const CELL_SHORTCUTS: Shortcut[] = [
  { keys: ['Enter'], description: 'Edit the cell', perform: (cell) => cell.focus('editor') },
  { keys: ['↑', 'K'], description: 'Go to the cell above', perform: (cell) => cell.focusNeighbour(-1) },
  { keys: ['↓', 'J'], description: 'Go to the cell below', perform: (cell) => cell.focusNeighbour(1) },
  { keys: ['Alt+↑'], description: 'Move the cell up', perform: (cell) => cell.move(-1) },
  { keys: ['Alt+↓'], description: 'Move the cell down', perform: (cell) => cell.move(1) },
  { keys: ['A'], description: 'Add a cell above', perform: (cell) => cell.insert('above') },
  { keys: ['B'], description: 'Add a cell below', perform: (cell) => cell.insert('below') },
  { keys: ['Y'], description: 'Change to code, in the language around it', perform: (cell) => cell.changeToCode() },
  { keys: ['P'], description: 'Change to Python', perform: (cell) => cell.changeKind('python') },
  { keys: ['T'], description: 'Change to TypeScript', perform: (cell) => cell.changeKind('code') },
  { keys: ['Q'], description: 'Change to SQL', perform: (cell) => cell.changeKind('sql') },
  { keys: ['M'], description: 'Change to Markdown', perform: (cell) => cell.changeKind('markdown') },
  { keys: ['1', '2', '3'], description: 'Change to a heading', perform: (cell, key) => cell.makeHeading(Number(key)) },
  { keys: ['D D'], description: 'Delete the cell', perform: (cell) => cell.remove() },
  { keys: ['X'], description: 'Cut the cell', perform: (cell) => cell.cut() },
  { keys: ['C'], description: 'Copy the cell', perform: (cell) => cell.copy() },
  { keys: ['V'], description: 'Paste below', perform: (cell) => cell.paste('below') },
  { keys: ['Shift+V'], description: 'Paste above', perform: (cell) => cell.paste('above') },
  { keys: ['Shift+M'], description: 'Merge with the cell below', perform: (cell) => cell.mergeWithNext() },
  { keys: ['Z', 'Ctrl+Z'], description: 'Undo a change to the cells', perform: (cell) => cell.undo() },
  { keys: ['Shift+Z', 'Ctrl+Shift+Z'], description: 'Redo it', perform: (cell) => cell.redo() },
  { keys: ['R A'], description: 'Run the cells above', perform: (cell) => cell.runAbove() },
  { keys: ['R B'], description: 'Run this cell and those below', perform: (cell) => cell.runFromHere() },
  { keys: ['R S'], description: 'Run the stale cells', perform: (cell) => cell.runNotebook('stale') },
  { keys: ['R R'], description: 'Run all', perform: (cell) => cell.runNotebook('all') },
  { keys: ['I I'], description: 'Stop', perform: (cell) => cell.stop() },
  { keys: ['0 0'], description: 'Restart and clear variables', perform: (cell) => cell.restart() },
];

const KEY_NAMES = new Map([
  ['ArrowUp', '↑'],
  ['ArrowDown', '↓'],
  ['_', '-'],
]);

let previous = { chord: '', time: 0 };

function chordOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  const name = KEY_NAMES.get(key) ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', name].filter(Boolean).join('+');
}

/** Attach in the capture phase of a cell's element, so that these shortcuts take precedence over the editor's. */
export function handleCellKey(event: KeyboardEvent, commands: CellCommands): void {
  const chord = chordOf(event);
  const isSequence = !event.repeat && event.timeStamp - previous.time < SEQUENCE_MS;
  const isOnCell = event.target === event.currentTarget;
  const find = (pressed: string): Shortcut | undefined =>
    [...EDITOR_SHORTCUTS, ...(isOnCell ? CELL_SHORTCUTS : [])].find(({ keys }) => keys.includes(pressed));
  const shortcut = (isSequence && find(`${previous.chord} ${chord}`)) || find(chord);
  previous = { chord: isOnCell && !shortcut ? chord : '', time: event.timeStamp };
  if (!shortcut) return;
  event.preventDefault();
  event.stopPropagation();
  shortcut.perform(commands, chord);
}
