import { textOf, type JupyterCell } from './file.ts';

const REFERENCE = /(?<=\]\(\s*<?|\bsrc=["']?)attachment:([^\s)"'>]+(?: [^\s)"'>]+)*)/g;
const PICTURE = /^image\/(gif|png|jpeg|webp)$/;

type Attachments = NonNullable<JupyterCell['attachments']>;

function nameIn(reference: string): string {
  return new URLSearchParams(`a=${reference.replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('a')!;
}

/** Prose in which the pictures that it refers to are written out, so that it needs no Jupyter file. */
export function withPictures(prose: string, attachments: JupyterCell['attachments']): string {
  if (!attachments) return prose;
  return prose.replace(REFERENCE, (whole, reference: string) => {
    const bundle = attachments[reference] ?? attachments[nameIn(reference)] ?? {};
    const type = Object.keys(bundle).find((each) => PICTURE.test(each));
    return type ? `data:${type};base64,${textOf(bundle[type]).replace(/[^\w+/=]/g, '')}` : whole;
  });
}

export function attachmentsUsedBy(prose: string, attachments: Attachments): Attachments {
  const used = new Set(Array.from(prose.matchAll(REFERENCE), ([, reference]) => [reference, nameIn(reference)]).flat());
  return Object.fromEntries(Object.entries(attachments).filter(([name]) => used.has(name)));
}
