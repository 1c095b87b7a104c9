// Clients stray from JSON-RPC and MCP in small ways that the SDK refuses. Go writes null for what it leaves out, PHP
// writes [] for an empty object, and some hosts pass a model's arguments on as JSON text. Each mistake that is mended here
// can mean only one thing. Anything else is left as it is, for the SDK to refuse.

import { toObject } from '../catalog/coerce.ts';
import { parseSpellings, restoreSpellings, WrittenNumber } from '../support/exact-json.ts';

type Fields = Record<string, unknown>;

const MEMBERS = new Set(['jsonrpc', 'id', 'method', 'params', 'result', 'error']);

const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isEmptyList = (value: unknown) => Array.isArray(value) && value.length === 0;

const isNotificationName = (method: unknown) => typeof method === 'string' && method.startsWith('notifications/');

function dropUnset(fields: unknown): void {
  if (!isObject(fields)) return;
  for (const [name, value] of Object.entries(fields)) if (value === null || isEmptyList(value)) delete fields[name];
}

function mendInitialize(params: Fields): void {
  dropUnset(params.capabilities);
  dropUnset(params.clientInfo);
  params.capabilities ??= {};
  params.clientInfo ??= {};
  if (isObject(params.clientInfo)) params.clientInfo = { name: 'unknown', version: 'unknown', ...params.clientInfo };
}

/** MCP wants a prompt's arguments as strings. They are converted back to their parameters' types later. */
function asStrings(args: Fields): Fields {
  const given = Object.entries(args).filter(([, value]) => value !== null);
  const asString = (value: unknown) =>
    typeof value === 'string' || value instanceof WrittenNumber ? String(value) : JSON.stringify(value);
  return Object.fromEntries(given.map(([name, value]) => [name, asString(value)]));
}

function mendParams(method: unknown, params: Fields): void {
  dropUnset(params);
  dropUnset(params._meta);
  if (params.cursor === '') delete params.cursor;
  if (params.arguments === '') delete params.arguments;
  if (typeof params.arguments === 'string') params.arguments = toObject(params.arguments) ?? params.arguments;
  if (isObject(params.inputResponses)) Object.values(params.inputResponses).forEach(mendAnswer);
  if (method === 'initialize') mendInitialize(params);
  if (method === 'prompts/get' && isObject(params.arguments)) params.arguments = asStrings(params.arguments);
}

/** A client's answer to a question, such as a form. A field that was left empty may be null. */
function mendAnswer(answer: unknown): void {
  if (!isObject(answer)) return;
  // No roots are still a list of roots.
  if (Array.isArray(answer.roots)) answer._meta ??= {};
  else dropUnset(answer);
  dropUnset(answer.content);
}

function mendMessage(message: unknown): void {
  if (!isObject(message)) return;
  for (const [name, value] of Object.entries(message)) {
    if (!MEMBERS.has(name) || (value === null && name !== 'id')) delete message[name];
  }
  if (message.id === null && isNotificationName(message.method)) delete message.id;
  if (isEmptyList(message.params)) delete message.params;
  if (isObject(message.params)) mendParams(message.method, message.params);
  if (isObject(message.result)) mendAnswer(message.result);
}

const paramsOf = (message: unknown) => (isObject(message) && isObject(message.params) ? message.params : undefined);

/** A number among the arguments keeps its text, so that no digit of it is lost. */
function restoreDigits(messages: unknown[], text: string): void {
  const spellings: unknown[] = [parseSpellings(text)].flat();
  for (const [index, message] of messages.entries()) {
    const params = paramsOf(message);
    if (params?.arguments) params.arguments = restoreSpellings(params.arguments, paramsOf(spellings[index])?.arguments);
  }
}

/** Mends a message or a batch in place. `text` is the JSON from which it was parsed. */
export function repairMessage(parsed: unknown, text: string): void {
  const messages = [parsed].flat();
  restoreDigits(messages, text);
  for (const message of messages) mendMessage(message);
}
