import type { Output } from '../../api/outputs/output.ts';
import { EngineClient, type KernelHost } from '../../engine/core/cluster/engine-client.ts';
import type { Thread, ThreadRole } from '../../engine/core/host/host.ts';
import { connect, serve } from '../../engine/core/host/rpc.ts';
import { lookAhead } from '../sampling/lookahead.ts';
import { findNamedIds } from '../sampling/named-ids.ts';
import { Evaluator, type UncaughtKind } from './evaluator.ts';
import type { Kernel, KernelListener } from './protocol.ts';

/** Errors and plans find their line from the cell's frame, so a stack trace must be deep enough to include it. */
const STACK_FRAMES_KEPT = 30;

export interface KernelThreadHost extends KernelHost {
  spawn(role: ThreadRole | 'python'): Promise<Thread>;
  /** Registers a handler for uncaught errors, which would otherwise end the thread. */
  onUncaught(report: (thrown: unknown, kind: UncaughtKind) => void): void;
}

export function runKernelThread(port: MessagePort, host: KernelThreadHost): void {
  Error.stackTraceLimit = STACK_FRAMES_KEPT;
  const listener = connect<KernelListener>(port);
  let evaluator: Evaluator;

  function post(run: number, output: Output): void {
    listener.show(run, output).catch(() => {
      const message = 'This cannot be shown, because it holds something that is not plain data, such as a function.';
      void listener.show(run, { kind: 'error', error: { name: 'Error', message, details: {} } });
    });
  }

  serve<Kernel>(port, {
    start(settings, enginePort) {
      evaluator = new Evaluator(new EngineClient(enginePort, host), host, settings, {
        show: post,
        noteBackgroundWork: (isActive) => void listener.noteBackgroundWork(isActive),
        clear: (run) => void listener.clear(run),
        notePythonLost: (cause) => void listener.notePythonLost(cause),
        notePythonStarting: (isStarting) => void listener.notePythonStarting(isStarting),
      });
      host.onUncaught((thrown, kind) => evaluator.reportUncaught(thrown, kind));
    },
    outline: (cells) => evaluator.outline(cells),
    readForDial: (cells) => ({ ...findNamedIds(cells), lookahead: lookAhead(cells) }),
    plan: (request) => evaluator.plan(request),
    run: (request) => evaluator.run(request),
    assist: (request) => evaluator.assist(request),
    stop: (scope) => evaluator.stop(scope),
    forget: (cells, why) => evaluator.forget(cells, why),
    answer: (asking) => evaluator.responders.answer(asking),
    settle: () => evaluator.settle(),
  });
}
