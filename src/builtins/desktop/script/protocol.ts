/** A screenshot as a script holds it. */
export interface Picture {
  readonly png: string;
  readonly area: { readonly x: number; readonly y: number; readonly width: number; readonly height: number };
  readonly scale: number;
}

export type ToWorker =
  | { readonly kind: 'run'; readonly code: string; readonly maxOutputBytes: number }
  | { readonly kind: 'reply'; readonly id: number; readonly value?: unknown; readonly error?: string };

export type FromWorker =
  | { readonly kind: 'call'; readonly id: number; readonly method: string; readonly args: object }
  | { readonly kind: 'print'; readonly text: string }
  | { readonly kind: 'done'; readonly error?: string };
