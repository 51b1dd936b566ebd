// Answers the calls that `cdk8s-waves acme` makes from cluster.json, and runs `exec` on this machine.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync, renameSync } = require('node:fs');
const { join } = require('node:path');

const { POD, ACME_STORE } = process.env;
const cluster = JSON.parse(readFileSync(join(POD, 'cluster.json'), 'utf8'));
const args = process.argv.slice(2).filter((argument) => argument !== '--context=test');
const [verb, resource] = args;

function fail(message) {
  console.error(message);
  process.exit(1);
}

if (verb === 'config') {
  console.log(
    JSON.stringify({ contexts: [{ name: 'test' }], clusters: [{ cluster: { server: 'https://cluster.invalid' } }] }),
  );
} else if (verb.startsWith('api-')) {
  console.log('pods v1 true Pod');
} else if (verb === 'exec') {
  const [program, ...rest] = args.slice(args.indexOf('--') + 1).map((word) => word.replace('/etc/acme', POD));
  // Traefik saves a new certificate between the read and the replacement.
  if (program === 'sh' && existsSync(join(POD, 'issued'))) renameSync(join(POD, 'issued'), ACME_STORE);
  process.exit(spawnSync(program, rest, { stdio: 'inherit' }).status);
} else if (resource.startsWith('--raw=')) {
  fail(cluster.discovery ?? 'Error from server (NotFound): the server could not find the requested resource');
} else if (typeof cluster[resource] === 'string') {
  fail(cluster[resource]);
} else {
  console.log(JSON.stringify({ kind: 'List', items: cluster[resource] ?? [] }));
}
