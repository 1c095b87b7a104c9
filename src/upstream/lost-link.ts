import { type Client, SseError, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';

/** Each request has a stream of its own there, and the link is lost if that ends before the answer. */
function watchRequestStreams(transport: Transport, onLoss: () => void): void {
  const unanswered = new Set<unknown>();
  const { onmessage } = transport;
  const send = transport.send.bind(transport);
  transport.onmessage = (message, extra) => {
    if ('id' in message && !('method' in message)) unanswered.delete(message.id);
    onmessage?.(message, extra);
  };
  transport.send = (message, options) => {
    // A cancelled request gets no answer.
    if ('method' in message && message.method === 'notifications/cancelled')
      unanswered.delete(message.params?.requestId);
    if (!('id' in message && 'method' in message)) return send(message, options);
    unanswered.add(message.id);
    const onRequestStreamEnd = () => {
      options?.onRequestStreamEnd?.();
      if (unanswered.has(message.id)) onLoss();
    };
    return send(message, { ...options, onRequestStreamEnd });
  };
}

/** Over HTTP the SDK would wait for ever for an answer that can no longer come. Closing fails the requests under way. */
export function closeWhenLinkIsLost(client: Client): void {
  const { transport } = client;
  const close = () => void client.close();
  if (transport instanceof StreamableHTTPClientTransport) watchRequestStreams(transport, close);
  client.onerror = (error) => {
    if (error instanceof SseError) close();
  };
}
