import {
  type JSONRPCErrorResponse,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  ResourceNotFoundError,
} from '@modelcontextprotocol/server';
import { NotFoundError, UnavailableError, UserError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';

/** What the client is told of a failure. `uri` is the resource that the request named, if any. */
export function toProtocolError(error: unknown, log: Log, uri?: string): ProtocolError {
  if (error instanceof ProtocolError) return error;
  if (error instanceof NotFoundError && uri !== undefined) return new ResourceNotFoundError(uri, error.message);
  if (error instanceof UnavailableError) return new ProtocolError(ProtocolErrorCode.InternalError, error.message);
  if (error instanceof UserError) return new ProtocolError(ProtocolErrorCode.InvalidParams, error.message);
  log.error({ err: error }, 'A request failed unexpectedly');
  return new ProtocolError(ProtocolErrorCode.InternalError, "Internal error. The server's log has the details.");
}

/** After its first clause, an SDK error may quote a whole message, secrets and all. */
export function logSdkError(log: Log, error: Error): void {
  log.debug({ reason: error.message.split(/[:{["]/, 1)[0] }, 'Protocol error');
}

export function errorResponse(id: RequestId, error: unknown, log: Log): JSONRPCErrorResponse {
  const { code, message, data } = toProtocolError(error, log);
  return { jsonrpc: '2.0', id, error: { code, message, data } };
}
