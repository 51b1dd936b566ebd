// node bench/repository.js [APPLICATIONS]
const { execFileSync } = require('node:child_process');
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { devNull, tmpdir } = require('node:os');
const { dirname, join } = require('node:path');
const { cli } = require('./measure');
const { application } = require('./objects');

const REPO_URL = 'https://git.example.com/platform.git';
const SERVICES_PER_APPLICATION = 3;
const LIMIT = 1.5;

const stream = (objects) => objects.map((object) => `---\n${JSON.stringify(object, undefined, 2)}\n`).join('');

function argoCdApplication(name, source) {
  const destination = { name: 'in-cluster', namespace: name };
  const spec = { project: 'default', destination, source: { repoURL: REPO_URL, ...source } };
  return { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name, namespace: 'argocd' }, spec };
}

/** Writes a root and its Applications, half Kustomize and half Helm, and returns the command that renders each. */
function writeRepository(root, applications) {
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  execFileSync('git', ['init', '--quiet', root]);
  execFileSync('git', ['-C', root, 'remote', 'add', 'origin', REPO_URL]);
  write('root.yaml', stream([argoCdApplication('root', { path: 'apps' })]));
  return Array.from({ length: applications }, (_, n) => {
    const name = `app-${n}`;
    const numbers = Array.from({ length: SERVICES_PER_APPLICATION }, (_, i) => n * SERVICES_PER_APPLICATION + i);
    const objects = stream(numbers.flatMap(application));
    if (n % 2 === 0) {
      const path = `kustomize/${name}/production`;
      write(`kustomize/${name}/base/objects.yaml`, objects);
      write(`kustomize/${name}/base/kustomization.yaml`, 'resources: [objects.yaml]\n');
      write(`${path}/kustomization.yaml`, 'resources: [../base]\ncommonAnnotations: { owner: platform }\n');
      write(`apps/${name}.yaml`, stream([argoCdApplication(name, { path })]));
      return ['kubectl', 'kustomize', path];
    }
    const path = `charts/${name}`;
    write(`${path}/Chart.yaml`, `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
    write(`${path}/production.yaml`, 'enabled: true\n');
    write(`${path}/templates/objects.yaml`, `{{ if .Values.enabled }}\n${objects}{{ end }}\n`);
    write(`apps/${name}.yaml`, stream([argoCdApplication(name, { path, helm: { valueFiles: ['production.yaml'] } })]));
    return ['helm', 'template', name, path, '--include-crds', `--values=${path}/production.yaml`];
  });
}

function secondsOf(work) {
  const start = process.hrtime.bigint();
  work();
  return Number(process.hrtime.bigint() - start) / 1e9;
}

/**
 * Times `check .` against its renderers run one after another, on the clock, since `check` uses every processor.
 * Prints a table, and returns whether `check` kept within its limit.
 */
function raceRepository(work, applications = 200, rounds = 3) {
  const root = mkdtempSync(join(work, 'repository-'));
  const renderers = writeRepository(root, applications);
  const options = { cwd: root, env: { ...process.env, KUBECONFIG: devNull }, encoding: 'utf8', maxBuffer: 1 << 28 };
  const run = ([program, ...args]) => execFileSync(program, args, options);
  const [alone, ours] = [[], []];
  let report;
  for (let round = 0; round < rounds; round++) {
    alone.push(secondsOf(() => renderers.forEach(run)));
    ours.push(secondsOf(() => (report = JSON.parse(run(cli('check', '.', '--format', 'json'))))));
  }
  const read = report.units.filter((unit) => unit.application && unit.complete && unit.objects > 0);
  if (read.length !== applications + 1) throw new Error(`check read only ${read.length} Applications`);

  const [theirs, own] = [alone, ours].map((samples) => samples.sort((a, b) => a - b)[Math.floor(rounds / 2)]);
  console.log(`\n| ${applications} Applications, ${report.objects} objects | Wall s | Ratio |\n|---|--:|--:|`);
  console.log(`| kubectl and helm, one after another | ${theirs.toFixed(2)} | 1.00 |`);
  console.log(`| check . | ${own.toFixed(2)} | ${(own / theirs).toFixed(2)} |`);
  return own <= LIMIT * theirs;
}

module.exports = { raceRepository };

if (require.main === module) {
  const work = mkdtempSync(join(tmpdir(), 'cdk8s-waves-bench-'));
  try {
    if (!raceRepository(work, Number(process.argv[2] ?? 200))) process.exitCode = 1;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
