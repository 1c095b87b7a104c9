// Some clients put arguments of their own into every call. Only names that are known to say nothing to a tool are
// dropped. Any other unknown name is refused, since it may be one like `dry_run`, which the caller counts on.

type Given = Readonly<Record<string, unknown>>;

/** From n8n, Gemini CLI, and Cursor's calls of a tool that has no parameters. */
const ALWAYS_ADDED = ['toolCallId', 'wait_for_previous', 'random_string'];

/** n8n also passes on its chat's input. These names could mean something elsewhere, so they go only beside its ID. */
function isFromN8nChat(name: string, given: Given): boolean {
  if (!Object.hasOwn(given, 'toolCallId')) return false;
  return ['sessionId', 'chatInput', 'tool'].includes(name) || (name === 'action' && given.action === 'sendMessage');
}

export const isAddedByClient = (name: string, given: Given): boolean =>
  ALWAYS_ADDED.includes(name) || isFromN8nChat(name, given);
