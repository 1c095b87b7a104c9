import { LocalHost } from '../../../src/hosts/local/host.ts';
import { describeNeeding, hasProgram } from '../../helpers/suites.ts';
import { describeHost, servedWith, testInspect } from '../contract.ts';

describeHost('this machine', servedWith());
testInspect(() => new LocalHost());

describeNeeding('a profile', { bubblewrap: hasProgram('bwrap') }, () => {
  const specFor = (folder) => ({ profiles: { jail: { write: [folder] } } });
  describeHost('in bubblewrap', servedWith({ profile: 'jail' }, specFor));
});
