/** The way back to the MCP client during a request. */
export interface ClientLink {
  readonly capabilities: Readonly<Record<string, unknown>>;
}

/** Thrown to end a request with a question for the client, which repeats the request with its answer. */
export class InputNeeded extends Error {}
