import { testHarm } from './cases';
import { binding, renamed, role } from './objects';

testHarm([
  [
    'a role gains a verb',
    [role(['pods', 'get']), binding()],
    [role(['pods', 'get', 'delete']), binding()],
    'rbac-widened ServiceAccount/ns/a, in ns: delete pods',
  ],
  [
    'an unbound role gains one',
    [role(['pods', 'get'])],
    [role(['pods', 'get'], ['secrets', 'list'])],
    'rbac-widened gains list secrets',
  ],
  [
    'rules are regrouped',
    [role(['pods', 'get', 'list']), binding()],
    [role(['pods', 'list'], ['pods', 'get']), binding()],
  ],
  ['a wildcard is spelt out', [role(['*', '*']), binding()], [role(['pods', 'get']), binding()]],
  [
    'a role and its binding are renamed',
    [role(['pods', 'get']), binding()],
    [renamed(role(['pods', 'get'])), binding('Role', 'other')],
  ],
  ['a subject joins', [binding()], [binding('Role', 'r', ['a', 'b'])], 'rbac-widened gives ServiceAccount/ns/b'],
  [
    'view becomes admin',
    [binding('ClusterRole', 'view')],
    [binding('ClusterRole', 'admin')],
    'rbac-widened ClusterRole/admin',
  ],
  ['admin becomes view', [binding('ClusterRole', 'admin')], [binding('ClusterRole', 'view')]],
]);
