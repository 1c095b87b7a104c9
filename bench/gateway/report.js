const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

export function printHeader() {
  console.log('| measure | sysgate | against | result | target | met |\n|---|---|---|---|---|---|');
}

/** One line of the table. `target` is `{ atMost }` or `{ atLeast }`, in the result's unit. */
export function printRow(measure, unit, { sysgate, ...others }, [result, resultUnit], { atMost, atLeast }) {
  const against = Object.entries(others).map(([name, value]) => `${name} ${figure(value)}`);
  const target = atMost === undefined ? `≥ ${atLeast}` : `≤ ${atMost}`;
  const met = atMost === undefined ? result >= atLeast : result <= atMost;
  const cells = [
    measure,
    `${figure(sysgate)} ${unit}`,
    against.join('; '),
    `${figure(result)}${resultUnit}`,
    target + resultUnit,
    met ? 'yes' : '**no**',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

/** sysgate's figure over the best of the others. */
export const ratio = ({ sysgate, ...others }, best = Math.min) => [sysgate / best(...Object.values(others)), '×'];
