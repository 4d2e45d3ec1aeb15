const FORMAT = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });

export function formatTimeOfDay(time: number): string {
  // The log's times come from a worker, and a date out of range would throw.
  return Number.isNaN(new Date(time).getTime()) ? '–' : FORMAT.format(time);
}
