/** JavaScriptCore's messages, reworded as other engines have them. The code that it quotes may be the compiler's. */
const REWORDINGS: [RegExp, string][] = [
  [/^Can't find variable: (\S+)/, '$1 is not defined'],
  [/^\S+ is not a constructor \(evaluating 'new ([\w$.]+)[^]*'\)$/, '$1 is not a constructor'],
  [/ is not a function\. \(In '[^]*\)$/, ' is not a function'],
  [/^(null|undefined) is not an object \(evaluating '[^]*\.([\w$]+)'\)$/, "Cannot use the property '$2' of $1"],
  [/ \((?:evaluating|near) '(?=[^]*\$kindling)[^]*'\)$/, ''],
];

/** The message of an error that the JavaScript engine itself threw, in the words that hints are keyed on. */
export function inCommonWords({ name, message }: Error): string {
  if (name !== 'TypeError' && name !== 'ReferenceError') return message;
  return REWORDINGS.reduce((text, [pattern, wording]) => text.replace(pattern, wording), String(message));
}
