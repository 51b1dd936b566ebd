import { annotated, configMap, labelled, object } from '../support/objects';
import { testCases } from './support';

const holding = (value: string) => object('v1', 'Secret', 'db', { data: { password: value } });

describe('a value that a tool fills in, where nothing says which tools run', () =>
  testCases([
    ["a vault's path", [holding('<path:secret/data/db#password | base64encode>')]],
    ["a vault's key", [annotated(holding('<password>'), { 'avp.kubernetes.io/path': 'secret/data/db' })]],
    ['the same with nothing that asks the vault', [holding('<password>')], 'error schema-violation'],
    ['a variable', [labelled(configMap('a'), { site: '${SITE}' })], 'warning invalid-label'],
    ['a template literal in the wrong quotes', [labelled(configMap('a'), { site: '${site}' })], 'error invalid-label'],
  ]));
