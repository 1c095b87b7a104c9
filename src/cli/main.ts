import { codeOf, UserError } from '../support/errors.ts';
import { run } from './program.ts';
import { report } from './report.ts';

process.stdout.on('error', (error) => {
  // A reader such as `head` may leave early.
  if (codeOf(error) !== 'EPIPE') process.exitCode = report(new UserError(`Cannot write the output: ${error.message}`));
});

// No process.exit(): it would cut off output that a pipe has not taken yet.
run(process.argv.slice(2)).catch((error) => {
  process.exitCode = report(error);
});
