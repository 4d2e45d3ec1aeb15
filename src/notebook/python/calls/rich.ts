import { toOutput, type Output } from '../../../api/outputs/output.ts';
import { Reference } from '../bridge/wire.ts';

const displayable = (output: Output): Reference => new Reference({ [toOutput]: () => output });

async function html(source: string, text: string | null = null): Promise<Reference> {
  const { htmlOutput } = await import('../../rich/parse-html.ts');
  return displayable(htmlOutput(source, text ?? undefined));
}

/** Each gives something for `cell.display`. */
export const richCalls = {
  html,
  async markdown(text: string): Promise<Reference> {
    const { renderMarkdown } = await import('../../prose/markdown.ts');
    return html(renderMarkdown(text), text);
  },
};
