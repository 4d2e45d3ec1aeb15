import { ARRAY_FORMS, COERCIBLE, CONSTANTS, FORMS, GENERIC, GROUPS } from './forms.ts';
import { FAMILIES, randomLiteral, TYPES, type Random } from './values.ts';

const COERCED_SHARE = 0.1;
const NULL_SHARE = 0.02;
const LITERAL_SHARE = 0.3;

/** Java 17 writes some doubles with a digit too many, so no computed one becomes text inside an expression. */
const PRINTABLE = FAMILIES.filter((family) => family !== 'floating');

/** Makes random expressions of a given family, nested at most `depth` deep. */
export class Expressions {
  readonly random: Random;

  constructor(random: Random) {
    this.random = random;
  }

  column(family: string): string {
    return this.typeOf(family).column;
  }

  of(family: string, depth: number): string {
    const { random } = this;
    if (family.endsWith('[]'))
      return this.form(depth > 0 ? ARRAY_FORMS : 'array(<T>, <T>, <T>)', depth, family.slice(0, -2));
    if (depth > 0 && FAMILIES.includes(family))
      return this.form(random.chance(0.2) ? GENERIC : FORMS[family], depth, family);
    return random.chance(LITERAL_SHARE) ? randomLiteral(random, this.typeOf(family)) : this.column(family);
  }

  /** Picks one of the forms, and fills it. */
  form(forms: string, depth: number, result = ''): string {
    const { random } = this;
    const families: Record<string, string> = { T: result, U: random.pick(FAMILIES), same: random.pick(TYPES).column };
    const form = random.pick(forms.split(';')).trim();
    return form.replaceAll(/<(\w+)(\[\])?>/g, (_, name: string, brackets = '') => {
      const constants = CONSTANTS[name];
      if (constants) return random.pick(constants);
      const family = families[name] ?? random.pick(name === 'printable' ? PRINTABLE : (GROUPS[name] ?? [name]));
      const innerDepth = random.chance(0.5) ? 0 : depth - 1;
      if (brackets) return this.of(`${family}[]`, innerDepth);
      if (random.chance(NULL_SHARE)) return 'NULL';
      const others = COERCIBLE[family];
      return this.of(others && random.chance(COERCED_SHARE) ? random.pick(others) : family, innerDepth);
    });
  }

  /** `name` is a family, or one column. */
  private typeOf(name: string) {
    return this.random.pick(TYPES.filter(({ family, column }) => family === name || column === name));
  }
}
