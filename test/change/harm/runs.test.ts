import { edited } from '../update-cases';
import { testHarm } from './cases';
import { annotated, bumped, config, database, job, mounting, reading } from './objects';

const reloaded = annotated(reading('a.conf'), { 'reloader.stakater.com/auto': 'true' });
const hook = annotated(job, { 'helm.sh/hook': 'pre-upgrade' });

testHarm([
  ['a hook changes', [hook], [bumped(hook)], 'hook-runs runs again as a pre-upgrade hook'],
  ['something beside a hook changes', [hook, config('1')], [hook, config('2')], 'hook-runs Job/ns/migrate'],
  ['nothing beside a hook changes', [hook], [hook]],
  [
    'a variable is out of date',
    [reading('a.conf'), config('1')],
    [reading('a.conf'), config('2')],
    'stale-config keep the old ConfigMap/ns/config, which',
  ],
  ['another key changes', [reading('b'), config('1')], [reading('b'), config('2')]],
  [
    'the pods restart anyway',
    [reading('a.conf'), config('1')],
    [bumped(reading('a.conf')), config('2')],
    'workload-restarts containers[web].image',
  ],
  ['Reloader restarts them', [reloaded, config('1')], [reloaded, config('2')], 'workload-restarts ConfigMap/ns/config'],
  [
    'a mounted file changes',
    [mounting({ configMap: { name: 'config' } }), config('1')],
    [mounting({ configMap: { name: 'config' } }), config('2')],
    'stale-config read their files again',
  ],
  [
    'OnDelete keeps old pods',
    [edited(database, { 'spec.updateStrategy.type': 'OnDelete' })],
    [edited(bumped(database), { 'spec.updateStrategy.type': 'OnDelete' })],
    'stale-config OnDelete',
  ],
]);
