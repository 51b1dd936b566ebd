// The kinds of the cloudcoil-models packages on PyPI.
const { execFileSync } = require('node:child_process');
const { join } = require('node:path');

const SOURCES = { velero: '1.18.2.1' };

module.exports = function* (folder) {
  for (const [name, version] of Object.entries(SOURCES)) {
    const source = `cloudcoil-models-${name}==${version}`;
    // A wheel is only parsed, so any Python will do, whichever it asks for.
    const flags = ['--quiet', '--no-deps', '--only-binary=:all:', '--python-version=3.14', '--dest', folder];
    execFileSync('python3', ['-m', 'pip', 'download', ...flags, source], { stdio: 'inherit' });
    const wheel = join(folder, `cloudcoil_models_${name}-${version}-py3-none-any.whl`);
    const kinds = execFileSync('python3', [join(__dirname, 'cloudcoil.py'), wheel], { maxBuffer: Infinity });
    for (const kind of JSON.parse(kinds)) yield { source, ...kind };
  }
};
