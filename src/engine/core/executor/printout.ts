/** How much of what a job's tasks print is shown. */
const MAX_PRINTED_LINES = 1000;
const MAX_LINE_LENGTH = 2000;

/** What one task printed with `console.log`. */
export interface Printed {
  lines: string[];
  /** How many more it printed. */
  omitted: number;
  /** What the job should warn of, once however many of its tasks do. */
  notices?: string[];
}

export class Printout implements Printed {
  readonly lines: string[] = [];
  omitted = 0;
  notices?: string[];

  notify(message: string): void {
    if (!this.notices?.includes(message)) (this.notices ??= []).push(message);
  }

  /** The line is made only if there is room, so that logging each of a million records stays quick. */
  add(makeLine: () => string): void {
    if (this.lines.length >= MAX_PRINTED_LINES) {
      this.omitted++;
      return;
    }
    const line = makeLine();
    this.lines.push(line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line);
  }
}

/** The first lines that a job's tasks printed, by stage and then partition, in whatever order the tasks ended. */
export class JobPrintout {
  private readonly tasks: (Printed & { stage: number; partition: number })[] = [];

  add(stage: number, partition: number, { lines, omitted }: Printed): void {
    this.tasks.push({ stage, partition, lines, omitted });
    this.tasks.sort((a, b) => a.stage - b.stage || a.partition - b.partition);
    let room = MAX_PRINTED_LINES;
    for (const task of this.tasks) {
      task.omitted += task.lines.splice(room).length;
      room -= task.lines.length;
    }
    while (this.tasks.at(-1)!.lines.length === 0) this.tasks[0].omitted += this.tasks.pop()!.omitted;
  }

  get printed(): Printed {
    return {
      lines: this.tasks.flatMap(({ lines }) => lines),
      omitted: this.tasks.reduce((total, { omitted }) => total + omitted, 0),
    };
  }
}
