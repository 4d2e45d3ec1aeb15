import { namesAmong, type Resource } from '../kernel/protocol.ts';

const MAX_NAMES_LISTED = 12;

function list(noun: string, names: string[]): string[] {
  if (names.length === 0) return [];
  const unlisted = names.length > MAX_NAMES_LISTED ? ` and ${names.length - MAX_NAMES_LISTED} more` : '';
  return [`the ${noun}${names.length > 1 ? 's' : ''} ${names.slice(0, MAX_NAMES_LISTED).join(', ')}${unlisted}`];
}

/** Tells the user what a restart of the kernel cost. */
export function describeLoss(cause: string, held: Resource[]): string {
  const lost = [...list('variable', namesAmong(held, 'name')), ...list('temporary view', namesAmong(held, 'view'))];
  const consequence =
    lost.length > 0
      ? `That lost ${lost.join(', and ')}. The cells' text and your files are kept, and cells run again when they are needed.`
      : 'No variables were lost.';
  return `The kernel was restarted because ${cause}. ${consequence}`;
}
