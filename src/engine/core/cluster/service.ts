/**
 * Something on the main thread that kernels and drivers call, such as the catalog of saved tables. The cluster manager
 * is handed its services, routes calls to them and tells them of its life cycle, without knowing what they do.
 */
export interface Service {
  /** Gives the methods that a new kernel may call, through `EngineClient.service`. `gone` resolves when it has ended. */
  connectKernel?(gone: Promise<unknown>): object;
  /** Answers `Job.callService`. In local mode the driver is on the kernel's thread, so a request is untrusted. */
  answerDriver?(request: unknown): Promise<unknown>;
  /** The driver has ended, and none of its tasks is still running. */
  driverStopped?(): Promise<void>;
  /** The cluster is about to shut down: start no more jobs. */
  stop?(): void;
  /** The cluster has shut down. */
  close?(): Promise<void>;
}
