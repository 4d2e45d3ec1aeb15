import type { ChoicesByKey } from '../../api/session/choices.ts';
import type { Application } from '../../spark-export/application.ts';
import type { Refusal } from '../../spark-export/translation.ts';
import type { DialPosition } from '../sampling/dial-controller.ts';

export interface ExportOptions {
  /** Names the application. */
  title: string;
  /** The size at which the notebook runs while it is planned. By default the full data. */
  sample?: DialPosition;
  /** What the cells' controls are set to. */
  choices?: ReadonlyMap<string, ChoicesByKey>;
  signal?: AbortSignal;
  onProgress?(text: string): void;
}

export interface ExportResult {
  /** Absent if there is any refusal. */
  application?: Application;
  /** In the notebook's order. */
  refusals: Refusal[];
  /** What the notebook does and the job does not, and which parameters were chosen on a sample. */
  notes: Refusal[];
}
