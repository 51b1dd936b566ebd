import { join } from 'node:path';
import { InputUnit } from '../../../src/input/unit';
import { folderWith } from '../../input/files/support';
import { repositoryWith } from '../../input/repository/support';
import { ELSEWHERE, EVERY_FEATURE, variablesOf } from './every-feature';
import { builtByFlux, ours } from './flux-cli';
import { unitsIn } from './support';

const NAMES = 'flux-system apps settings plain empty idle remote narrow included copied values web'.split(' ');

let units: readonly InputUnit[];

beforeAll(async () => {
  units = await unitsIn(repositoryWith(EVERY_FEATURE));
});

const unitOf = (name: string, stage: string) =>
  units.find((unit) => unit.name === `Kustomization flux-system/${name} (clusters/${stage})`)!;

test('each Kustomization of each cluster is read whole, and no folder is left', () => {
  expect(
    units
      .filter(({ complete }) => complete)
      .map(({ flux }) => flux?.name)
      .sort(),
  ).toEqual([...NAMES, ...NAMES].sort());
  expect(units.flatMap(({ problems }) => problems).filter(({ severity }) => severity === 'error')).toEqual([]);
});

describe.each(['east', 'west'])('in the cluster %s', (stage) => {
  test.each(NAMES)('the objects of %s are those of flux build', (name) => {
    const unit = unitOf(name, stage);
    const { spec } = unit.flux!;
    const path = join(folderWith(EVERY_FEATURE), ELSEWHERE[name]?.path ?? spec.path);
    const expected = builtByFlux(unit, path, spec.postBuild?.substituteFrom && variablesOf(stage));
    expect(expected.length > 0).toBe(name !== 'empty');
    expect(ours(unit)).toEqual(expected);
  });
});

test('an object that is never applied is only tracked, and a kubeConfig is another cluster', () => {
  expect(unitOf('web', 'east').tracked!.map(({ body }) => body.metadata.name)).toEqual(['new-tracked-east']);
  expect(unitOf('remote', 'east').sync!.destination).not.toBe(unitOf('web', 'east').sync!.destination);
});
