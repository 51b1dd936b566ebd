import { comparePlatforms } from '../../../src/change';
import { ARGO_CD } from '../../../src/deployers/argo-cd';
import { Platform } from '../../../src/model/platform';
import { emptyUnit } from '../../../src/model/unit';
import { edited } from '../update-cases';
import { testHarm } from './cases';
import { annotated, bumped, byQuantity, byVersion, claim, documents, job, object, ruled, web } from './objects';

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
    [byVersion, widget('2.0.0')],
    [byVersion, widget('1.0.0')],
    'unjudged-update cannot be judged',
  ],
  ['a rule on quantities', [byQuantity, widget('1Gi')], [byQuantity, widget('900Mi')], 'rejected-update isLessThan'],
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

test.each([
  [[], undefined, []],
  [['ServerSideApply=true'], undefined, ['rejected-update']],
  [[], 'ServerSideApply=true', ['rejected-update']],
  [['ServerSideApply=true'], 'ServerSideApply=false', []],
  [['ServerSideApply=true'], 'Replace=true', []],
])("a Deployment's new strategy, with %j on its Application and %s on itself, gives %j", (syncOptions, own, ids) => {
  const old = own ? annotated(web, { 'argocd.argoproj.io/sync-options': own }) : web;
  const side = (body: any) =>
    new Platform([{ ...emptyUnit('shop'), documents: documents([body]), deployer: ARGO_CD, syncOptions }]);
  const { findings } = comparePlatforms(side(old), side(edited(old, { 'spec.strategy.type': 'Recreate' })), {});
  expect(findings.map(({ id }) => id)).toEqual(ids);
});
