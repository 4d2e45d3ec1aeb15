/** A file that a program is changing in place. */
export class EditedFile {
  modified = Date.now();
  size: number;
  /** What is added at the end is joined only when it is read, since joining costs more with every part. */
  private parts: Blob[];

  /** `writer` is the id of the notebook. */
  constructor(
    content: Blob,
    readonly writer: string | undefined,
  ) {
    this.parts = [content];
    this.size = content.size;
  }

  get content(): Blob {
    if (this.parts.length > 1) this.parts = [new Blob(this.parts)];
    return this.parts[0];
  }

  resize(size: number): void {
    if (size > this.size) this.parts.push(new Blob([new Uint8Array(size - this.size)]));
    else this.parts = [size === 0 ? new Blob() : this.content.slice(0, size)];
    this.size = size;
    this.modified = Date.now();
  }

  write(position: number, bytes: Uint8Array<ArrayBuffer>): void {
    if (position > this.size) this.resize(position);
    const [added, end] = [new Blob([bytes]), position + bytes.length];
    if (position === this.size) this.parts.push(added);
    else this.parts = [this.content.slice(0, position), added, this.content.slice(end)];
    this.size = Math.max(this.size, end);
    this.modified = Date.now();
  }
}
