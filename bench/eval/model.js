// Stands between a client and Ollama, and notes what each exchange cost. It passes on no request to pull a model.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const CHAT = '/v1/chat/completions';

const resultsIn = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

/** What a model would send if it followed the job's `calls`, and then repeated its last result. */
function scriptedAnswer(request, calls) {
  const results = resultsIn(request);
  const next = calls[results.length];
  const [name, args] = (typeof next === 'function' ? next(results.join('\n')) : next) ?? [];
  const isListed = request.tools.some((tool) => tool.function.name === `sysgate__${name}`);
  const called = isListed
    ? { name: `sysgate__${name}`, arguments: JSON.stringify(args) }
    : { name: 'sysgate__linux_system_tool_call', arguments: JSON.stringify({ name, arguments: args }) };
  const delta = next
    ? { tool_calls: [{ index: 0, id: `call${results.length}`, type: 'function', function: called }] }
    : { content: results.at(-1) };
  const choices = [
    { index: 0, delta: { role: 'assistant', ...delta } },
    { index: 0, delta: {}, finish_reason: next ? 'tool_calls' : 'stop' },
  ];
  return `${choices.map((choice) => `data: ${JSON.stringify({ id: 'a', choices: [choice] })}\n\n`).join('')}data: [DONE]\n\n`;
}

function exchangeOf(request, stream) {
  const chunks = [...stream.matchAll(/^data: (\{.*)/gm)].map(([, json]) => JSON.parse(json));
  const deltas = chunks.flatMap(({ choices }) => choices?.[0]?.delta ?? []);
  const { prompt_tokens: promptTokens = 0, completion_tokens: answerTokens = 0 } = chunks.at(-1)?.usage ?? {};
  return {
    results: resultsIn(request),
    said: deltas.map(({ content }) => content ?? '').join(''),
    calls: deltas.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => call.function),
    promptTokens,
    answerTokens,
  };
}

/**
 * Ollama drops the oldest messages without a word. So a context has overflowed if it was full, or if a prompt was
 * shorter than the exchange before it.
 */
export const hasOverflowed = (exchanges, contextTokens) =>
  exchanges.some(
    ({ promptTokens, answerTokens }, index) =>
      promptTokens + answerTokens >= contextTokens || promptTokens < (exchanges[index - 1]?.promptTokens ?? 0),
  );

/** With `script` in place of `ollama`, it answers by itself. `onResult` is awaited before the model sees each result. */
export async function startModel({ ollama, script, onResult }) {
  const exchanges = [];
  async function answer(req, body, signal) {
    const forward = () => fetch(`${ollama}${req.url}`, { method: req.method, body: body || undefined, signal });
    if (req.url === '/api/pull') return new Response('{}', { status: 404 });
    // A client warms the model up with "Hello". That would push the system prompt out of Ollama's cache before each job.
    if (req.url === '/api/generate') return new Response('{}');
    if (req.url !== CHAT) return script ? new Response('{}') : forward();
    const request = JSON.parse(body);
    await onResult(resultsIn(request).at(-1) ?? '');
    const response = script ? new Response(scriptedAnswer(request, script)) : await forward();
    exchanges.push(exchangeOf(request, await response.clone().text()));
    return response;
  }
  const server = createServer(async (req, res) => {
    const left = new AbortController();
    res.on('close', () => left.abort());
    try {
      const response = await answer(req, await text(req), left.signal);
      const type = req.url === CHAT && response.ok ? 'text/event-stream' : 'application/json';
      res.writeHead(response.status, { 'content-type': type }).end(await response.text());
    } catch (error) {
      res.writeHead(502).end(error.message);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    exchanges,
    stop: () => server.close().closeAllConnections(),
  };
}
