import type { Output } from '../api/output.ts';

const LONGEST_TEXT = 200_000;
const MOST_CHARACTERS = 1_000_000;

/** Counted apart, so that a flood of printed lines hides neither the cell's result nor its error. */
const MOST = { 'printed lines': 10_000, results: 200, checks: 1000, errors: 20 };
type Category = keyof typeof MOST;

function categoryOf({ kind }: Output): Category {
  if (kind === 'log') return 'printed lines';
  return kind === 'error' ? 'errors' : kind === 'check' ? 'checks' : 'results';
}

export function shorten(text: string, longest: number): string {
  if (text.length <= longest) return text;
  const ending = `… (${text.length.toLocaleString('en')} characters in all)`;
  return text.slice(0, longest - ending.length) + ending;
}

/** How much one run of a cell may show, so that no loop can fill the page's memory. */
export class OutputBudget {
  private readonly spent = new Map<Category, { count: number; characters: number }>();
  private readonly exhausted = new Set<Category>();

  /** The output, shortened if need be; in place of the first one too many, a notice; and after that nothing. */
  admit(given: Output): Output | undefined {
    const category = categoryOf(given);
    if (this.exhausted.has(category)) return undefined;
    const output = 'text' in given ? { ...given, text: shorten(given.text, LONGEST_TEXT) } : given;
    const { count, characters } = this.spent.get(category) ?? { count: 0, characters: 0 };
    if (count < MOST[category] && characters < MOST_CHARACTERS) {
      this.spent.set(category, {
        count: count + 1,
        characters: characters + ('text' in output ? output.text.length : 0),
      });
      return output;
    }
    this.exhausted.add(category);
    return {
      kind: 'notice',
      text: `This cell shows too much, so only its first ${count.toLocaleString('en')} ${category} are kept.`,
    };
  }

  hasRoomFor(category: Category): boolean {
    return !this.exhausted.has(category);
  }
}
