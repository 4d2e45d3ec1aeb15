let lastId = 0;

/** What all the tasks of a stage or a loop get. An executor keeps the last one, so it is sent once. */
export class SharedInput {
  readonly id = ++lastId;

  constructor(readonly value: unknown) {}
}
