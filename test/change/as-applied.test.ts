import { asApplied, compare } from '../../src/change';
import { edited } from './update-cases';
import { documents, MAIN, web } from './harm/objects';

test('a live object is compared in the fields that an apply decides', () => {
  const containers = { 'k:{"name":"web"}': { '.': {}, 'f:name': {}, 'f:image': {}, 'f:args': {} } };
  const fieldsV1 = { 'f:spec': { 'f:template': { 'f:spec': { 'f:containers': containers } } } };
  const live = edited(web, {
    'metadata.managedFields': [{ manager: 'cdk8s-waves', operation: 'Apply', fieldsV1 }],
    'spec.replicas': 7,
    [`${MAIN}.args`]: ['--old'],
    'spec.template.spec.containers.1': { name: 'injected' },
  });

  const [{ fields }] = compare(documents([asApplied(live, web)]), documents([web])).changes;

  expect(fields).toMatchObject([
    { path: 'spec.template.spec.containers[web].args[0]', before: '--old', after: undefined },
  ]);
});
