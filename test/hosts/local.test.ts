import { describeNeeding, hasProgram } from '../helpers/suites.ts';
import { describeHost, servedWith } from './contract.ts';

describeHost('this machine', servedWith());

describeNeeding('a profile', { bubblewrap: hasProgram('bwrap') }, () => {
  const specFor = (folder) => ({ profiles: { jail: { write: [folder] } } });
  describeHost('in bubblewrap', servedWith({ profile: 'jail' }, specFor));
});
