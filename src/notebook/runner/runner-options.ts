import type { Output } from '../../api/outputs/output.ts';
import type { ChoicesByKey } from '../../api/session/choices.ts';
import type { ClusterOptions } from '../../engine/core/cluster/settings.ts';
import type { Program } from '../kernel/protocol.ts';
import type { DialPosition } from '../sampling/dial-controller.ts';

export interface RunnerOptions {
  cluster?: ClusterOptions;
  /** The kernel and the cluster are not started until then. */
  startsAfter?: Promise<void>;
  /** By default the full data. */
  sample?: DialPosition;
  /** The initial values of the cells' controls, in the form of another runner's `choices`. */
  choices?: ReadonlyMap<string, ChoicesByKey>;
  program?: Program;
  /** How long a kernel has to answer Stop before it is restarted. */
  stopTimeoutMs?: number;
  /** Gets every output as it comes, with no cap on their number or length. The cells' states are still capped. */
  onOutput?(cell: string, output: Output): void;
  /** Called when the sample is given up, before the cells run again. */
  onRedraw?(reason: string): void;
}
