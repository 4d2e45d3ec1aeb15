export interface HtmlElement {
  tag: string;
  attributes: Record<string, string>;
  /** By the properties' names in CSS. */
  style: Record<string, string>;
  children: HtmlNode[];
}

export type HtmlNode = string | HtmlElement;

/** HTML as a tree, with only what `notebook/rich/allowed-html.ts` allows. */
export interface HtmlOutput {
  kind: 'html';
  nodes: HtmlNode[];
  /** The same as plain text. */
  text: string;
  /** A script, a frame, a form or the like was left out. */
  isIncomplete?: boolean;
}

export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/svg+xml'] as const;

/** Shown in an `img` element, where even SVG runs no script and loads nothing. */
export interface ImageOutput {
  kind: 'image';
  mediaType: (typeof IMAGE_TYPES)[number];
  base64: string;
  /** Describes it. */
  text: string;
  /** In CSS pixels. */
  width?: number;
  height?: number;
}
