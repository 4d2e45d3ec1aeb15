import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatCount } from '../../engine/core/common/format.ts';
import { checkArgument, checkOptions, describeValue, is, type Rule } from '../../engine/core/common/options.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import { MAX_STARS, withChoice, type Control } from '../outputs/controls.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import type { Session } from '../session/session.ts';

const MAX_OPTIONS = 10_000;
const MAX_ITEMS = 200;

type Choice = string | number | bigint | boolean;

export interface ControlOptions<Value> {
  /** Shown beside the control. */
  label?: string;
  /** The value until the user changes it, and always on the command line. */
  value?: Value;
}

export interface SliderOptions extends ControlOptions<number> {
  /** 0 by default. */
  min?: number;
  /** 100 by default. */
  max?: number;
  /** 1 by default. A range of 1 or less, or one with fractions, gets at least a hundred steps. */
  step?: number;
}

export interface SelectOptions<T> extends ControlOptions<T> {
  options: readonly T[];
}

export interface RatingsOptions<Item> extends ControlOptions<readonly { item: Item; rating: number }[]> {
  /** What can be rated. An item without a label shows its id. */
  items: readonly { item: Item; label?: string }[];
}

const isFiniteNumber: Rule = { expected: 'a number', accepts: Number.isFinite };
const isChoice: Rule = {
  expected: 'a string, a number or a boolean',
  accepts: (value) => ['string', 'number', 'bigint', 'boolean'].includes(typeof value),
};
const isItem: Rule = { expected: '{ item, label }', accepts: (value) => isChoice.accepts(Object(value).item) };
const isRating: Rule = {
  expected: `{ item, rating }, with a whole rating from 1 to ${MAX_STARS}`,
  accepts: (value) => isItem.accepts(value) && is.integer(1, MAX_STARS).accepts(Object(value).rating),
};

/** Controls under a cell. Each call gives the current value, and a change reruns the cell and those that depend on it. */
export class Input {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** A number in a range. It starts at `value`, or else at `min`. */
  slider(options: SliderOptions = {}): number {
    const rules = { label: is.text, min: isFiniteNumber, max: isFiniteNumber, step: isFiniteNumber };
    const given = checkOptions('input.slider', options, { ...rules, value: isFiniteNumber });
    const { label = 'Value', min = 0, max = 100, value = min, step = defaultStep(min, max, value) } = given;
    checkArgument('The option max of input.slider', max, is.number(min));
    checkArgument('The option value of input.slider', value, is.number(min, max));
    checkArgument('The option step of input.slider', step, { expected: 'above 0', accepts: () => step > 0 });
    return this.#show(label, { type: 'slider', min, max, step, value });
  }

  /** One of `options`. It starts at `value`, or else at the first. */
  select<T extends Choice>(options: SelectOptions<T>): T {
    const rules = { label: is.text, options: is.arrayOf(isChoice), value: isChoice };
    const { label = 'Choice', options: choices, value } = checkOptions('input.select', options, rules);
    const known = byText('input.select', 'options', choices, MAX_OPTIONS);
    const texts = [...known.keys()];
    const first = value === undefined ? texts[0] : textAmong(known, value, 'input.select', 'options');
    return known.get(this.#show(label, { type: 'select', options: texts, value: first }))!;
  }

  /** A line of text. */
  text(options: ControlOptions<string> = {}): string {
    const { label = 'Text', value = '' } = checkOptions('input.text', options, { label: is.text, value: is.text });
    return this.#show(label, { type: 'text', value });
  }

  /** On or off. */
  toggle(options: ControlOptions<boolean> = {}): boolean {
    const rules = { label: is.text, value: is.boolean };
    const { label = 'On', value = false } = checkOptions('input.toggle', options, rules);
    return this.#show(label, { type: 'toggle', value });
  }

  /** One to five stars for each item. Gives those that are rated, oldest first, as a real-time recommender takes them. */
  ratings<Item extends Id>(options: RatingsOptions<Item>): { item: Item; rating: number }[] {
    const rules = { label: is.text, items: is.arrayOf(isItem), value: is.arrayOf(isRating) };
    const { label = 'Ratings', items, value = [] } = checkOptions('input.ratings', options, rules);
    const ids = items?.map(({ item }) => item);
    const known = byText('input.ratings', 'items', ids, MAX_ITEMS);
    const labels = new Map(items.map((each) => [String(each.item), String(each.label ?? each.item)]));
    const first = new Map(value.map(({ item, rating }) => [textAmong(known, item, 'input.ratings', 'items'), rating]));
    const stars = this.#show(label, {
      type: 'ratings',
      items: [...labels].map(([id, text]) => ({ id, label: text })),
      value: [...first],
    });
    return stars.map(([id, rating]) => ({ item: known.get(id)!, rating }));
  }

  #show<C extends Control>(label: string, initial: C): C['value'] {
    const { key, choice } = this.#session.choices.next(label, initial);
    const control = withChoice(initial, choice);
    const output: Output = { kind: 'input', key, label, control };
    this.#session.display({ [toOutput]: () => output });
    return control.value;
  }
}

function defaultStep(min: number, max: number, value: number): number {
  const isWhole = max - min > 1 && [min, max, value].every(Number.isInteger);
  return isWhole || max <= min ? 1 : Number(`1e${Math.floor(Math.log10(max - min)) - 2}`);
}

function byText<T extends Choice>(
  call: string,
  name: string,
  values: readonly T[] = [],
  maxCount: number,
): Map<string, T> {
  if (values.length === 0 || values.length > maxCount) {
    const [limit, count] = [maxCount, values.length].map(formatCount);
    throw new KindlingError(`${call} needs from 1 to ${limit} ${name}, but it was given ${count}.`);
  }
  return new Map(values.map((value) => [String(value), value]));
}

function textAmong(known: Map<string, Choice>, value: Choice, call: string, name: string): string {
  if (known.has(String(value))) return String(value);
  throw new KindlingError(`The value of ${call} names ${describeValue(value)}, which is not among its ${name}.`);
}
