import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../helpers/files.ts';

export const FOLDER = 'examples/llm-config-generation';
export const textOf = (path) => readFileSync(join(projectRoot, FOLDER, path), 'utf8');
export const blockIn = (text, language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'ms').exec(text)?.[1];

export const prompt = textOf('system-prompt.md');
