const SHOWN_FAULTS = 3;

export const verdicts = [];

export function printHeader() {
  console.log('| section | check | measured | result |\n|---|---|---|---|');
}

export function check(section, rule, measured, isMet) {
  verdicts.push(isMet);
  console.log(`| ${section} | ${rule} | ${measured} | ${isMet ? 'pass' : 'FAIL'} |`);
}

/** A check that a list of faults is empty. The first few go to stderr. */
export function checkNone(section, rule, faults, context = '') {
  check(section, rule, `${faults.length} ${context}`.trim(), faults.length === 0);
  for (const fault of faults.slice(0, SHOWN_FAULTS)) console.error(`  ${JSON.stringify(fault).slice(0, 400)}`);
}
