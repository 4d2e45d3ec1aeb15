// Arguments that must be known before any row is read, such as a schema or options.
import { KindlingError } from '../../core/common/errors.ts';
import { boundText, type Bound } from '../bound.ts';

export function constantText(arg: Bound | undefined): string | undefined {
  return arg?.kind === 'constant' && typeof arg.value === 'string' ? arg.value : undefined;
}

function optionTexts(arg: Bound): unknown[] {
  if (arg.kind === 'call' && arg.name === 'map') return arg.args.map(constantText);
  return arg.kind === 'constant' && arg.type.kind === 'map' && Array.isArray(arg.value)
    ? arg.value.flat()
    : [undefined];
}

/** The options of a call, whose names ignore case. */
export class CallOptions {
  private readonly unread = new Map<string, [name: string, value: string]>();

  constructor(
    readonly caller: string,
    arg: Bound | undefined,
  ) {
    const texts = arg ? optionTexts(arg) : [];
    if (!texts.every((text) => typeof text === 'string'))
      throw new KindlingError(
        `The options of ${caller} must be constant texts, as in map('name', 'value'), but they are ${boundText(arg!)}.`,
      );
    for (let i = 0; i < texts.length; i += 2) this.unread.set(texts[i].toLowerCase(), [texts[i], texts[i + 1]]);
  }

  /** Each option can be taken once. */
  text(name: string): string | undefined {
    const value = this.unread.get(name.toLowerCase())?.[1];
    this.unread.delete(name.toLowerCase());
    return value;
  }

  choice(name: string, choices: string[], byDefault: string): string {
    const value = this.text(name) ?? byDefault;
    if (choices.includes(value.toLowerCase())) return value.toLowerCase();
    throw new KindlingError(
      `The option ${name} of ${this.caller} must be ${choices.join(' or ')}, but it is '${value}'.`,
    );
  }

  flag(name: string, byDefault = false): boolean {
    return this.choice(name, ['true', 'false'], String(byDefault)) === 'true';
  }

  /** An option that nothing took would be ignored in silence. */
  refuseOthers(): void {
    const [[name] = []] = this.unread.values();
    if (name !== undefined)
      throw new KindlingError(`The option ${name} of ${this.caller} is not supported. Leave it out.`);
  }
}
