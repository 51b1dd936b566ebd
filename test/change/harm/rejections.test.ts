import { compare } from '../../../src/change';
import { edited } from '../update-cases';
import { testHarm } from './cases';
import { annotated, bumped, byQuantity, claim, documents, job, object, ruled, web } from './objects';

const forced = annotated(job, { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' });
const fleeting = edited(job, { 'spec.ttlSecondsAfterFinished': 0 });

const widget = (size?: string) => object('example.com/v1', 'Widget', 'w', { size });
const onlyAtCreation = ruled('oldSelf.hasValue()', { optionalOldSelf: true });

testHarm([
  [
    'a claim grows in an unknown class',
    [claim],
    [edited(claim, { 'spec.resources.requests.storage': '2Gi' })],
    'unjudged-update allows expansion',
  ],
  [
    'a rule that needs the cluster',
    [byQuantity, widget('2')],
    [byQuantity, widget('1')],
    'unjudged-update cannot be judged',
  ],
  [
    'a rule with an optional old value',
    [onlyAtCreation, widget()],
    [onlyAtCreation, widget('1')],
    'rejected-update oldSelf.hasValue()',
  ],
  ['a Job that Argo CD replaces', [forced], [bumped(forced)], 'object-replaced will delete Job/ns/migrate'],
  ['a Job that deletes itself', [fleeting], [bumped(fleeting)], 'unjudged-update the old Job is gone'],
  [
    'a rejection is waived',
    [job],
    [annotated(bumped(job), { 'waive.cdk8s-waves/rejected-update': 'deleted by hand' })],
  ],
]);

test("a client-side apply may change a Deployment's strategy, which a server-side one may not", () => {
  const recreated = { body: edited(web, { 'spec.strategy.type': 'Recreate' }), origin: {} };
  const idsWith = (clientSide: boolean) =>
    compare(documents([web]), [{ ...recreated, clientSide }]).findings.map(({ id }) => id);
  expect([idsWith(true), idsWith(false)]).toEqual([[], ['rejected-update']]);
});
