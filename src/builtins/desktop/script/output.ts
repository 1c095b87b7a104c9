import type { Content, ToolResult } from '../../../catalog/content.ts';
import { BoundedOutput, trimNewlines } from '../../../support/bounded-output.ts';
import { UserError } from '../../../support/errors.ts';
import type { Picture } from './protocol.ts';

const MAX_IMAGES = 8;

/** What one script has printed and shown. */
export class ScriptOutput {
  readonly #text: BoundedOutput;
  readonly #images: Content[] = [];

  constructor(maxBytes: number) {
    this.#text = new BoundedOutput(maxBytes);
  }

  print(text: string): void {
    this.#text.write(Buffer.from(text));
  }

  show({ png, area, scale }: Picture): void {
    if (this.#images.length === MAX_IMAGES) throw new UserError(`A script may show at most ${MAX_IMAGES} images.`);
    this.#images.push({ type: 'image', mimeType: 'image/png', data: png });
    this.print(
      `Image ${this.#images.length}: ${area.width}x${area.height} of the desktop from (${area.x}, ${area.y}), at scale ${scale}.\n`,
    );
  }

  result(error?: string): ToolResult {
    const text = [trimNewlines(this.#text.text()), error].filter(Boolean).join('\n') || 'Done. It printed nothing.';
    return { content: [{ type: 'text', text }, ...this.#images], ...(error && { isError: true }) };
  }
}
