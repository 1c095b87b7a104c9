import schema from '../../config/sysgate.schema.json' with { type: 'json' };
import { defaultsOf } from './schema.ts';

/** The keys of `spec.limits` and their defaults. */
export const DEFAULT_LIMITS = defaultsOf(schema.definitions.limits);

export type Limits = Readonly<typeof DEFAULT_LIMITS>;
