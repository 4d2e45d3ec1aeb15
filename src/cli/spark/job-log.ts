const WRITING = /^kindling: writing output (\d+) of \d+$/;

/** How a standalone master, YARN and Kubernetes each report the state of a driver that they run. */
const DRIVER_STATE = /State of (?:driver )?driver\S+ is (\w+)|final status: (SUCCEEDED|FAILED|KILLED)|^\s*phase: (\w+)/;
const SUCCEEDED = /^(FINISHED|SUCCEEDED)$/i;
const FAILED = /^(FAILED|KILLED|ERROR)$/i;
const DRIVER_ID = /\bdriver-\d+-\d+/;

const CAUSE = /^(Exception in thread "main"|Caused by:|Error:) /;
const ERROR_LINE = /^\S+ \S+ ERROR /;
const MAX_CAUSES = 4;
const MAX_CAUSE_LENGTH = 600;

/** Reads what `spark-submit` prints, for the job's progress and for how it ended. */
export class JobLog {
  /** Known only in cluster mode. */
  driver: { id?: string; state?: string } = {};
  private readonly causes = new Set<string>();
  private lastError: string | undefined;

  constructor(
    private readonly outputs: readonly string[],
    private readonly onProgress: (text: string) => void,
  ) {}

  /** Undefined if the cluster has reported no final state. */
  get driverSucceeded(): boolean | undefined {
    const { state = '' } = this.driver;
    return SUCCEEDED.test(state) ? true : FAILED.test(state) ? false : undefined;
  }

  /** The exception and its causes, without their stacks. */
  get explanation(): string[] {
    const lines = this.causes.size > 0 ? [...this.causes].slice(0, MAX_CAUSES) : this.lastError ? [this.lastError] : [];
    return lines.map((line) => line.slice(0, MAX_CAUSE_LENGTH));
  }

  read(line: string): void {
    const [, number] = WRITING.exec(line) ?? [];
    if (number) this.onProgress(`[${number}/${this.outputs.length}] writing ${this.outputs[Number(number) - 1]}`);
    // Earlier exceptions were either retried or are repeated as causes of the uncaught one.
    if (line.startsWith('Exception in thread "main"')) this.causes.clear();
    if (CAUSE.test(line)) this.causes.add(line.replace('Exception in thread "main" ', ''));
    if (ERROR_LINE.test(line)) this.lastError = line;
    if (line.includes('has not accepted any resources'))
      this.onProgress('Waiting: the cluster has no free cores or memory for executors');
    this.driver.id ??= DRIVER_ID.exec(line)?.[0];
    const state = DRIVER_STATE.exec(line)?.slice(1).find(Boolean);
    if (state && state !== this.driver.state) this.onProgress(`The driver is ${(this.driver.state = state)}`);
  }
}
