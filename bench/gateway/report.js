const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

export function printHeader() {
  console.log('| measure | sysgate | against | result |\n|---|---|---|---|');
}

/** One line of the table. `result` is a number and its unit. */
export function printRow(measure, unit, { sysgate, ...others }, result) {
  const against = Object.entries(others).map(([name, value]) => `${name} ${figure(value)}`);
  const cells = [
    measure,
    `${figure(sysgate)} ${unit}`,
    against.join('; '),
    result ? figure(result[0]) + result[1] : '',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

/** sysgate's figure over the best of the others. */
export const ratio = ({ sysgate, ...others }, best = Math.min) => [sysgate / best(...Object.values(others)), '×'];
