import { cpSync } from 'node:fs';
import { App } from 'cdk8s';
import * as library from 'cdk8s-waves';
import { loadAll } from 'js-yaml';
import { matchesGlob } from '../../src/manifest/glob';
import { contentsOf, scratch } from '../support/charts';
import { addReleasedPlatform, RELEASED_DIST } from './released-platform';

jest.spyOn(console, 'warn').mockImplementation();

function synthesiseInto(outdir: string) {
  const app = new App({ outdir });
  addReleasedPlatform(library, app);
  app.synth();
  return contentsOf(outdir);
}

const objectsIn = (texts: string[]) => texts.flatMap((text) => loadAll(text)).filter(Boolean) as any[];

test('a folder that version 0.1 wrote is left with only the new files', () => {
  const outdir = scratch();
  cpSync(RELEASED_DIST, outdir, { recursive: true });
  expect(synthesiseInto(outdir)).toEqual(synthesiseInto(scratch()));
});

test('each Application that version 0.1 wrote selects the same objects among the new files', () => {
  const [released, current] = [contentsOf(RELEASED_DIST), synthesiseInto(scratch())];
  const applications = objectsIn(Object.values(released)).filter(({ kind }) => kind === 'Application');
  expect(applications).toHaveLength(4);
  expect(Object.keys(current)).not.toEqual(Object.keys(released));

  for (const { spec } of applications) {
    const [before, after] = [released, current].map((files) => {
      const selected = Object.keys(files).filter((name) => matchesGlob(spec.source.directory.include, name));
      return objectsIn(selected.map((name) => files[name])).map(({ kind, metadata }) => `${kind}/${metadata.name}`);
    });
    expect(before).toHaveLength(3);
    expect(after.sort()).toEqual(before.sort());
  }
});

test('the Applications are as version 0.1 wrote them, so that the move changes none of them', () => {
  const [released, current] = [contentsOf(RELEASED_DIST), synthesiseInto(scratch())].map((files) =>
    objectsIn(Object.values(files))
      .filter(({ metadata }) => metadata.name.startsWith('root-'))
      .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name)),
  );
  expect(current).toEqual(released);
});
