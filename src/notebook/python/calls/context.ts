import type { Api } from '../../../api/index.ts';
import type { Session } from '../../../api/session/session.ts';

/** What the functions that Python calls are made from. */
export interface CallContext {
  api: Api;
  session: Session;
}
