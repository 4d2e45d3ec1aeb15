/** The message with which an action fails. */
export function messageOf(action: Promise<unknown>): Promise<string> {
  return action.then(
    () => 'no error',
    ({ message }) => message,
  );
}

/** Runs the code that a message advises, with these values in scope. */
export function runAdvice(code: string, values = {}) {
  // oxlint-disable-next-line typescript/no-implied-eval -- The advice is code, and is tested by running it.
  return new Function(...Object.keys(values), `return ${code}`)(...Object.values(values));
}

/** The options that a message advises: by default, the first. */
export function optionsIn(message: string, position = 0) {
  return runAdvice(message.match(/\{ \w+: (?:\{ .*? \}|.*?) \}/g)![position]);
}
