// Counts a run's results: NAME.status holds each step's exit code, NAME.json a test step's report.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const folder = process.argv[2];
const failures = [];
let passed = 0;

const REASON_LENGTH = 600;
const reasonOf = ({ failureMessages: [message] = [] }) => (message ? `\n  ${message.slice(0, REASON_LENGTH)}` : '');

for (const file of readdirSync(folder).filter((name) => name.endsWith('.status'))) {
  const step = basename(file, '.status');
  const report = join(folder, `${step}.json`);
  const suites = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')).testResults : [];
  const failuresBefore = failures.length;

  for (const { name, status, assertionResults: tests } of suites) {
    // A skipped test counts as failed.
    const unpassed = tests.filter((test) => test.status !== 'passed');
    passed += tests.length - unpassed.length;
    failures.push(...unpassed.map((test) => `${step}: ${test.fullName} (${test.status})${reasonOf(test)}`));
    if (status !== 'passed' && unpassed.length === 0) failures.push(`${step}: ${name} (${status})`);
  }
  const exitCode = readFileSync(join(folder, file), 'utf8').trim();
  if (failures.length > failuresBefore) continue;
  if (exitCode !== '0') failures.push(`${step}: exit code ${exitCode}`);
  else if (step.startsWith('test') && suites.length === 0) failures.push(`${step}: no test ran`);
}

for (const failure of failures) console.log(`FAILED ${failure}`);
console.log(`${passed} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
