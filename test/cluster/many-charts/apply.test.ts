import * as library from 'cdk8s-waves';
import { exists, install, synth, waves } from '../harness';
import { expectEveryCallAnswered } from './admission';
import { addExample, expectCleanInstall, expectServed, prepareExample, publishTraefik } from './example';
import { addMutualCharts, expectAdmitted } from './small-platform';

(process.env.CERT_MANAGER_BIN_DIR ? test : test.skip)(
  'one apply brings up the example, and it serves HTTPS',
  async () => {
    await prepareExample();
    const dist = synth((app) => addExample(app));

    const [printed, address] = await Promise.all([install(dist), publishTraefik()]);

    expect(printed).not.toMatch(/^(warning|error)/m);
    await expectServed(address);
    await expectCleanInstall();
    expect(await waves('status', dist)).toMatchObject({ status: 0 });
  },
  400_000,
);

test('one apply brings up two charts that need each other, and one delete removes them', async () => {
  const dist = synth((app) => addMutualCharts(library, app, 'mutual'));

  await install(dist);

  expectAdmitted('mutual');
  expectEveryCallAnswered('backups.mutual.example.com');
  expect(await waves('status', dist)).toMatchObject({ status: 0 });

  expect(await waves('delete', dist, '--yes', '--delete-custom-resources')).toMatchObject({ status: 0 });
  expect(exists('backups.mutual.example.com', 'blog', 'mutual')).toBe(false);
  expect(exists('deployment', 'operator', 'mutual-system')).toBe(false);
});
