import type { LoopManager, RunningShift } from './loop-manager.ts';
import { tasksLeftToOthers } from './priority.ts';
import type { Roster, SchedulerEnvironment } from './roster.ts';

/** Sends executors to loops, and steers them while they are there. */
export class ShiftDispatcher {
  constructor(
    private readonly roster: Roster,
    private readonly environment: SchedulerEnvironment,
    private readonly onEnded: (shift: RunningShift) => void,
  ) {}

  /** Fills the loop's vacancies with free executors: the fastest, or under `round-robin` any. */
  launch(loop: LoopManager): void {
    const { roster } = this;
    const speeds = roster.speeds.relativeSpeeds();
    const shifts = roster
      .free()
      .map((executor) => ({
        executor,
        rank: roster.policy === 'priority' ? speeds.get(executor.id)! : this.environment.random(),
      }))
      .sort((a, b) => b.rank - a.rank)
      .slice(0, loop.vacancies)
      .map(({ executor }): RunningShift => ({ work: loop, executor }));
    if (shifts.length === 0) return;
    for (const shift of shifts) {
      roster.running.set(shift.executor.id, shift);
      loop.running.add(shift);
    }
    this.steer(loop, false);
    for (const shift of shifts) this.send(shift);
  }

  /** Tells its executors whether other work waits, and keeps slow ones from the last tasks of a stage. */
  steer(loop: LoopManager, isRecalled: boolean): void {
    const { policy, speeds } = this.roster;
    const relative = speeds.relativeSpeeds();
    const crew = [...loop.running].map(({ executor }) => executor).filter(({ alive }) => alive);
    const crewSpeeds = crew.map(({ id }) => relative.get(id)!);
    const changes = crew.map((executor, i) =>
      executor.steerShift(isRecalled, policy === 'priority' ? tasksLeftToOthers(crewSpeeds[i], crewSpeeds) : 0),
    );
    if (changes.includes(true)) loop.spec.board.wake();
  }

  catchUp(loop: LoopManager): void {
    for (const workByExecutor of loop.spec.catchUp()) this.roster.speeds.noteStage(workByExecutor);
  }

  private send(shift: RunningShift): void {
    const { work: loop, executor } = shift;
    executor.sendToLoop(loop.spec, this.environment.clock.now()).then(
      ({ handedIn, returned }) => {
        if (!executor.alive) return;
        this.catchUp(loop);
        const kept = handedIn.flatMap(({ allocations }) => allocations);
        executor.settleMemory(returned, kept, () => loop.noteHandedIn(executor, handedIn));
        this.onEnded(shift);
      },
      // Only a loss leads to the board being looked over.
      (error: Error) => this.environment.terminateExecutor(executor.id, error.message),
    );
  }
}
