import { createHash } from 'node:crypto';

export const MIN_TOKEN_LENGTH = 16;

export const hashToken = (token: string): string => createHash('sha256').update(token).digest('hex');
