import type { RequestId } from '@modelcontextprotocol/server';

// Cheap looks at a message. The SDK validates it in full.

const field = (value: unknown, name: string): unknown =>
  typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;

const paramOf = (message: unknown, name: string) => field(field(message, 'params'), name);

const asId = (id: unknown) => (typeof id === 'string' || typeof id === 'number' ? id : undefined);

export function methodOf(message: unknown): string | undefined {
  const method = field(message, 'method');
  return typeof method === 'string' ? method : undefined;
}

export function requestIdOf(message: unknown): RequestId | undefined {
  return methodOf(message) === undefined ? undefined : asId(field(message, 'id'));
}

export function answeredIdOf(message: unknown): RequestId | undefined {
  return methodOf(message) === undefined ? asId(field(message, 'id')) : undefined;
}

export function cancelledIdOf(message: unknown): RequestId | undefined {
  if (methodOf(message) !== 'notifications/cancelled') return undefined;
  return asId(paramOf(message, 'requestId'));
}

export function isNotification(message: unknown): boolean {
  return methodOf(message) !== undefined && field(message, 'id') === undefined;
}

export const asksForProgress = (message: unknown): boolean =>
  field(paramOf(message, '_meta'), 'progressToken') !== undefined;

/**
 * Progress and a 2025 session's forms travel on an event stream. For a client that reads none, they are taken out of
 * what it asked for, so that a slow call becomes a task and an approval is sought elsewhere.
 */
export function dropWhatNeedsStream(message: unknown): void {
  delete Object(paramOf(message, '_meta')).progressToken;
  if (methodOf(message) === 'initialize') delete Object(paramOf(message, 'capabilities')).elicitation;
}
