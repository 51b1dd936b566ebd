import './fake-programs';
import { refusals } from './refusals';
import { check, repositoryWith, URL } from './support';

describe('what Argo CD refuses', () => {
  test.each(refusals(URL))('$name', async ({ definition, files, ours }) => {
    const { findings } = await check(repositoryWith({ 'root.yaml': [definition], ...files }));
    const errors = findings
      .filter(({ id, severity }) => severity === 'error' && id !== 'only-applications')
      .map(({ cause }) => cause);
    expect(errors).toEqual(ours ? [expect.stringMatching(ours)] : []);
  });
});
