export const MONGO_URL_VARIABLE = 'KINDLING_MONGO_URL';

/** Taken out of the environment as the program loads, so that no worker or child process inherits its password. */
const fromEnvironment = process.env[MONGO_URL_VARIABLE] || undefined;
delete process.env[MONGO_URL_VARIABLE];

/** The URL of the MongoDB to use, if any. `flag` is the value of `--mongo-url`. */
export function mongoUrl(flag: string | undefined): string | undefined {
  // A new title replaces the arguments that other users see in the list of processes.
  if (flag !== undefined) process.title = 'kindling run';
  return flag ?? fromEnvironment;
}
