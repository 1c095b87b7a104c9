type Write = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that the program uses. Outside text goes in `fields`, where it is escaped. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}
