import temml from 'temml';

/** The largest size that TeX may ask for, in ems and in points, so that a formula cannot draw over the page. */
const MAX_SIZE: [number, number] = [20, 200];

/** Overrides the macros that would put ids and links of the author's choosing into the page. */
const REFERENCES = { '\\label': '\\@secondoftwo{#1}{}', '\\ref': '\\text{#1}', '\\eqref': '\\text{(#1)}' };

/** Throws if the TeX is wrong, or asks for a link, an image or a style. Shown best with `temml/dist/Temml-Local.css`. */
export function texToMathMl(tex: string, isDisplay: boolean): string {
  return temml.renderToString(tex, {
    displayMode: isDisplay,
    throwOnError: true,
    trust: false,
    maxSize: MAX_SIZE,
    macros: { ...REFERENCES },
  });
}
