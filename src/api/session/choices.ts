import type { Control, ControlValue } from '../outputs/controls.ts';

/** What the user has set one cell's controls to, by their keys. */
export type ChoicesByKey = ReadonlyMap<string, ControlValue>;

export function hasLabel(key: string, label: string): boolean {
  return key.startsWith(`,${JSON.stringify(label)},`, key.indexOf(','));
}

/** The control's type, label and first value, and which of the cell's identical controls it is. */
export function parseKey(key: string): { control: unknown[]; count: number } {
  const end = key.lastIndexOf(' ');
  return { control: JSON.parse(key.slice(0, end)) as unknown[], count: Number(key.slice(end)) };
}

/** Supplies the user's choices to one run of a cell. Identical controls are distinguished by their order. */
export class Choices {
  private readonly counts = new Map<string, number>();

  constructor(private readonly byKey: ChoicesByKey = new Map()) {}

  next(label: string, { type, value }: Control): { key: string; choice: ControlValue | undefined } {
    // The starting value is part of the key, so that editing it in the cell takes effect.
    const description = JSON.stringify([type, label, value]);
    const count = (this.counts.get(description) ?? 0) + 1;
    this.counts.set(description, count);
    const key = `${description} ${count}`;
    return { key, choice: this.byKey.get(key) };
  }
}
