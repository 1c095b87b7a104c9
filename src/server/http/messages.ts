import type { RequestId } from '@modelcontextprotocol/server';

// Cheap looks at a message. The SDK validates it in full.

const field = (value: unknown, name: string): unknown =>
  typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;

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
  return asId(field(field(message, 'params'), 'requestId'));
}

export function isNotification(message: unknown): boolean {
  return methodOf(message) !== undefined && field(message, 'id') === undefined;
}
