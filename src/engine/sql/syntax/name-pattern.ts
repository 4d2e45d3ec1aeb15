/** Whether a name fits the pattern of a SHOW statement: regular expressions between `|`, in which `*` is any text. */
export function matchesPattern(name: string, pattern = '*'): boolean {
  return pattern
    .trim()
    .split('|')
    .some((alternative) => {
      try {
        return new RegExp(`^(?:${alternative.replace(/\*+/g, '.*')})$`, 'is').test(name);
      } catch {
        // As in Spark, an alternative that is no regular expression matches nothing.
        return false;
      }
    });
}
