// What is typed into a table's filter: words, "phrases", and conditions such as `city: rome` and `count >= 10`.
import type { Condition, FilterOperator, RowFilter } from './row-filter.ts';

type Columns = readonly { name: string }[];

const OPERATORS: Record<string, FilterOperator> = {
  ':': 'contains',
  '=': '=',
  '==': '=',
  '!=': '!=',
  '<>': '!=',
  '<': '<',
  '<=': '<=',
  '>': '>',
  '>=': '>=',
};
const OPERATOR = /^["`]?\s*(==|!=|<>|<=|>=|[:=<>])\s*/;
/** The closing quote is optional, since it has yet to be typed. Tablets type curly quotes. */
const OPERAND = /^(?:["“]([^"”]*)["”]?|'([^']*)'(?!\S)|\S*)\s*/;

/** The column and operator with which `text` begins, and their length. A name may hold spaces, and may be quoted. */
function readComparison(text: string, columns: Columns): (Omit<Condition, 'text'> & { length: number }) | undefined {
  const quote = /^["`]/.test(text) ? 1 : 0;
  const found = columns.flatMap(({ name }, column) => {
    const typed = text.slice(quote, quote + name.length);
    const sign = name && typed.toLowerCase() === name.toLowerCase() && OPERATOR.exec(text.slice(quote + name.length));
    if (!sign) return [];
    return {
      column,
      operator: OPERATORS[sign[1]],
      length: quote + name.length + sign[0].length,
      isExact: typed === name,
    };
  });
  return found.sort((a, b) => b.length - a.length || Number(b.isExact) - Number(a.isExact))[0];
}

/** Every text is a filter. A condition whose value has yet to be typed is left out. */
export function parseFilter(typed: string, columns: Columns): RowFilter {
  const conditions: Condition[] = [];
  for (let rest = typed.trim(); rest !== '';) {
    const { column, operator = 'contains', length = 0 } = readComparison(rest, columns) ?? {};
    const [whole, double, single] = OPERAND.exec(rest.slice(length))!;
    const quoted: string | undefined = double ?? single;
    const text = quoted ?? whole.trim();
    rest = rest.slice(length + whole.length);
    const isEquality = operator === '=' || operator === '!=';
    if (isEquality && quoted === undefined && text === 'null') conditions.push({ column, operator, text: null });
    else if (text !== '' || (isEquality && quoted === '')) conditions.push({ column, operator, text });
  }
  return conditions;
}

export function describeCondition({ column, operator, text }: Condition, columns: Columns): string {
  const subject = column === undefined ? 'any column' : columns[column].name;
  if (text === null) return `${subject} ${operator === '=' ? 'is' : 'is not'} null`;
  return operator === 'contains' ? `${subject} contains “${text}”` : `${subject} ${operator} ${text || '“”'}`;
}
