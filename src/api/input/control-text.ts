import type { Control } from '../outputs/controls.ts';

/** A control's value, where the control itself cannot be shown. */
export function controlText(control: Control): string {
  if (control.type !== 'ratings') return control.type === 'text' ? `"${control.value}"` : String(control.value);
  const labels = new Map(control.items.map(({ id, label }) => [id, label]));
  return control.value.map(([id, stars]) => `${labels.get(id)} ${'★'.repeat(stars)}`).join(', ') || 'nothing rated';
}
