import type { Cell } from '../cell.ts';
import type { Language, LanguageContext } from './language.ts';
import type { ForgetReason } from './protocol.ts';
import type { PythonLanguage } from './python-language.ts';
import { sqlLanguage, typeScriptLanguage } from './script-languages.ts';

/** The languages of cells. Python's is loaded only for a notebook that has some. */
export class Languages {
  private readonly typeScript: Language;
  private readonly sql: Language;
  private python: PythonLanguage | undefined;

  constructor(private readonly context: LanguageContext) {
    this.typeScript = typeScriptLanguage(context, (run, names) => this.python?.lend(run, names));
    this.sql = sqlLanguage(context);
  }

  async of({ kind }: Pick<Cell, 'kind'>): Promise<Language> {
    if (kind !== 'python') return kind === 'sql' ? this.sql : this.typeScript;
    if (this.python) return this.python;
    const { PythonLanguage } = await import('./python-language.ts');
    return (this.python ??= new PythonLanguage(this.context));
  }

  async stop(): Promise<void> {
    await Promise.all(this.loaded.map(async (language) => language.stop?.()));
  }

  forget(cells: string[], why: ForgetReason): void {
    for (const language of this.loaded) language.forget?.(cells, why);
  }

  private get loaded(): Language[] {
    return [this.typeScript, this.sql, ...(this.python ? [this.python] : [])];
  }
}
