/** A span in a config file. Lines and columns count from 1. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly length: number;
  readonly sourceLine: string;
}

/** Where an entry was written, so that later checks can point at it. */
export interface Origin {
  /** The folder of the file that holds the entry. */
  readonly directory: string;
  /** The place of the value at `path` below the entry, or of `excerpt` inside it, past `skip` earlier copies. */
  locate(path: readonly (string | number)[], excerpt?: string, skip?: number): Place;
}
