import { forgetSecrets } from '../../src/masking/known.ts';

// Test files take turns in one process, and what one has made a secret would be masked in the next one's output.
forgetSecrets();
