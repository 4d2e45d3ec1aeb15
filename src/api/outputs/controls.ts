/** Pairs of an item's id, as text, and its stars, in the order in which they were rated. */
export type Stars = [id: string, stars: number][];

export const MAX_STARS = 5;

/** A control as the page draws it, with its value. The page knows an option or an item only by its text. */
export type Control =
  | { type: 'slider'; value: number; min: number; max: number; step: number }
  | { type: 'select'; value: string; options: string[] }
  | { type: 'text'; value: string }
  | { type: 'toggle'; value: boolean }
  | { type: 'ratings'; value: Stars; items: { id: string; label: string }[] };

export type ControlValue = Control['value'];

/** The control with the user's choice, limited to its range or options, which may have changed since the choice. */
export function withChoice<C extends Control>(control: C, choice: ControlValue | undefined): C {
  return choice === undefined ? control : { ...control, value: allowedValue(control, choice) };
}

function allowedValue(control: Control, choice: ControlValue): ControlValue {
  switch (control.type) {
    case 'slider':
      return Math.min(control.max, Math.max(control.min, choice as number));
    case 'select':
      return control.options.includes(choice as string) ? choice : control.value;
    case 'ratings':
      return (choice as Stars).filter(([rated]) => control.items.some(({ id }) => id === rated));
    default:
      return choice;
  }
}

/** A control's value as text, for where the control itself cannot be shown. */
export function controlText(control: Control): string {
  if (control.type !== 'ratings') return control.type === 'text' ? `"${control.value}"` : String(control.value);
  const labels = new Map(control.items.map(({ id, label }) => [id, label]));
  return control.value.map(([id, stars]) => `${labels.get(id)} ${'★'.repeat(stars)}`).join(', ') || 'nothing rated';
}
