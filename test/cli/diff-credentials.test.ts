import { configMap, handWritten, object, secret } from './apply/objects';
import { command } from '../support/cli';

const [OLD, NEW] = ['Tr0ub4dor', 'c0rrectH0rse'];
const FORMATS = [[], ['--full'], ['--format=markdown'], ['--format=json']];

const application = (helm: object) => ({
  ...object('argoproj.io/v1alpha1', 'Application', 'argocd/shop'),
  spec: {
    project: 'default',
    destination: { name: 'in-cluster' },
    source: { repoURL: 'https://charts.example.com', chart: 'shop', targetRevision: '1.0.0', helm },
  },
});
const workload = (container: object, name = 'shop') => ({
  ...object('apps/v1', 'Deployment', `shop/${name}`),
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'web', image: 'web:1', ...container }] },
    },
  },
});
const variable = (name: string, value: string) => workload({ env: [{ name, value }] });
const file = (content: string) => ({ ...configMap('shop/settings'), data: { content } });
const values = (valuesObject: object) => application({ valuesObject });
const pem = (body: string, label = 'RSA PRIVATE KEY') => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
const padded = (value: string) => value.padEnd(36, 'a1');

async function diff(before: object[], after: object[], flags: string[] = []): Promise<string> {
  const { stdout, stderr } = await command([
    'diff',
    handWritten(...before),
    handWritten(...after),
    '--plain',
    ...flags,
  ]);
  return stdout + stderr;
}

const HOLDERS: Record<string, (value: string) => object> = {
  'Helm values as a map': (password) => values({ auth: { password } }),
  'Helm values, under the name of a group': (admin) => values({ credentials: { admin } }),
  'Helm values, as a random key': (value) => values({ stripe: { key: padded(value) } }),
  'Helm values as text': (value) => application({ values: `replicas: 2\nauth:\n  rootPassword: ${value} x\n` }),
  'Helm values as text, in a block': (value) => application({ values: `apiToken: |\n  ${value}\nreplicas: 2\n` }),
  'Helm values as text, in flow style': (value) => application({ values: `env: [{value: ${value}, name: DB_PASS}]` }),
  'Helm values that are a template': (value) =>
    application({ values: `{{- if .on }}\nenv:\n  - name: API_KEY\n    value: "${value}"\n{{- end }}\n` }),
  'Helm values as text, folded over two lines': (value) => application({ values: `passphrase: first\n  ${value}\n` }),
  'Helm values as text, behind an alias': (value) => application({ values: `a: &a ${value}\nrequirePass: *a\n` }),
  'a Helm parameter': (value) => application({ parameters: [{ name: 'oidc.clientSecret', value }] }),
  'a variable': (value) => variable('PGPASSWORD', value),
  'a variable that ends in SECRET_KEY_BASE': (value) => variable('SECRET_KEY_BASE', value),
  'a variable with options': (value) => variable('JAVA_OPTS', `-Xmx1g -Ddb.password=${value} -server`),
  'an argument': (value) => workload({ args: ['--verbose', `--password=${value}`] }),
  'the argument after a flag': (value) => workload({ args: ['--api-key', value] }),
  'a script': (value) => workload({ command: ['sh', '-c', `login --token ${value} && serve`] }),
  'a header': (value) => workload({ command: ['sh', '-c', `curl -H "Authorization: Bearer ${value}" db`] }),
  'a URL': (value) => variable('DATABASE', `postgres://app:${value}@db:5432/shop`),
  'a URL with no user, and signs in its password': (value) => variable('CACHE', `redis://:a@b/${value}@cache`),
  'the query of a URL': (value) => variable('FEED', `https://example.com/feed?access_token=${value}&page=1`),
  'a connection string': (value) => variable('DATABASE', `Server=db;Password=${value};Pooling=true`),
  'a file of properties': (value) => file(`db.user = app\ndb.password = ${value}\n`),
  'a JSON file': (value) => file(JSON.stringify({ db: { password: value } })),
  'an XML file': (value) => file(`<db>\n  <password>${value}</password>\n</db>\n`),
  "an XML file's attribute": (value) => file(`<property name="password" value="${value}"/>\n`),
  'a PHP file': (value) => file(`define('DB_PASSWORD', '${value}');\n`),
  'a file of words': (value) => file(`user admin\npassword ${value}\n`),
  'a list of tokens': (value) => values({ tokens: [value] }),
  "a database's client": (value) =>
    workload({ command: ['sh', '-c', `mysql -uroot -p${value}; redis-cli -a ${value}`] }),
  "Oracle's address": (value) => variable('DATABASE', `jdbc:oracle:thin:scott/${value}@db:1521/shop`),
  NEO4J_AUTH: (value) => variable('NEO4J_AUTH', `neo4j/${value}`),
  ...Object.fromEntries(
    ['AUTH_SECRET', 'SERVICE_ACCOUNT_TOKEN', 'DB_PASSWORD_PROD', 'TOKEN_FOR_CI', 'DBPASS'].map((name) => [
      name,
      (value: string) => variable(name, value),
    ]),
  ),
  'a PEM block': (value) => file(pem(`MIIEow\n${value}`)),
  'a PEM block in JSON': (value) => file(JSON.stringify({ signer: pem(value, 'PRIVATE KEY') })),
  "GitHub's token": (value) => variable('UPSTREAM', `ghp_${padded(value)}`),
  'a JWT': (value) => variable('UPSTREAM', `eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.${value}`),
  "Slack's webhook": (value) => variable('ALERTS', `https://hooks.slack.com/services/T0/B0/${padded(value)}`),
};

describe.each(Object.entries(HOLDERS))('a credential in %s', (_, holder) => {
  test('is hidden in every format, and its change is shown', async () => {
    for (const flags of FORMATS) {
      const printed = await diff([holder(OLD)], [holder(NEW)], flags);

      expect(printed).not.toMatch(new RegExp(`${OLD}|${NEW}`));
      expect(printed).toContain('(hidden');
      expect(printed).toMatch(/1 changed|"action": "changed"/);
    }
  });

  test('is hidden when it arrives with all that is around it', async () => {
    const filled: any = holder(NEW);
    const bare = { Application: application({}), Deployment: workload({}), ConfigMap: configMap('shop/settings') };

    const printed = await diff([bare[filled.kind as keyof typeof bare]], [filled], ['--full']);

    expect([printed.includes(NEW), printed.includes('(hidden')]).toEqual([false, true]);
  });
});

test('a private key is hidden in base64 too, and a short or numeric password', async () => {
  const encoded = (value: string) => Buffer.from(pem(value)).toString('base64');
  const printed = await diff(
    [values({ signer: encoded(OLD), password: 'ab', pin: { token: 1234 } })],
    [values({ signer: encoded(NEW), password: 'cd', pin: { token: 5678 } })],
  );

  expect(printed.match(/: \(hidden\) -> \(hidden\)/g)).toHaveLength(3);
});

test('a file shows which credential changed, beside its other changes', async () => {
  const settings = (password: string, size: number) => file(`token: same-1\npassword: ${password}\nsize: ${size}\n`);

  expect(await diff([settings(OLD, 1)], [settings(NEW, 2)])).toContain(
    ['- password: (hidden)', '- size: 1', '+ password: (hidden, changed)', '+ size: 2'].join('\n      '),
  );
});

test("a credential in an Application's values is hidden where a chart has copied it", async () => {
  const side = (password: string) => [values({ password }), variable('LOGIN', `app/${password}`)];

  expect(await diff(side(OLD), side(NEW))).not.toMatch(new RegExp(`${OLD}|${NEW}`));
});

test.each<[string, (value: string) => object]>([
  ['secretName', (secretName) => values({ tls: { secretName } })],
  ['existingSecret', (existingSecret) => values({ auth: { existingSecret } })],
  ['authSecret', (authSecret) => values({ authSecret })],
  ['passwordKey', (passwordKey) => values({ auth: { passwordKey } })],
  ['a reference under a password', (name) => values({ password: { secretKeyRef: { name, key: name } } })],
  ['imagePullSecrets', (name) => values({ imagePullSecrets: [name] })],
  ["a Middleware's secret", (name) => values({ basicAuth: { secret: name } })],
  ["an ExternalSecret's key", (secretKey) => values({ data: [{ secretKey, remoteRef: { key: 'db' } }] })],
  ['the settings of a private key', (algorithm) => values({ privateKey: { algorithm } })],
  ['a file that has a password', (name) => variable('PASSWORD_FILE', name)],
  ['a path', (name) => workload({ args: [`--token=/var/run/${name}`] })],
  ['a reference to a variable', (name) => workload({ args: [`--password=$(${name})`] })],
  ['a URL with a port and a digest', (name) => variable('CHART', `oci://registry:5000/${name}@sha256:00`)],
  ['an ARN', (name) => variable('SOURCE', `arn:aws:secretsmanager:eu-west-1:1:secret:${name}`)],
  ['a certificate', (name) => file(pem(name, 'CERTIFICATE'))],
  ['a proxy', (name) => file(`listen: 80\nproxy_pass: ${name}\n`)],
])('%s is shown', async (_, holder) => {
  const printed = await diff([holder('first')], [holder('second')], ['--full']);

  expect(printed).toMatch(/first[^]*second/);
  expect(printed).not.toContain('hidden');
});

test('`secret` is shown where it names a Secret', async () => {
  const keys = secret('shop/keys', {});

  expect(await diff([keys, values({})], [keys, values({ secret: 'keys' })])).toContain('"keys"');
});

test("a Secret's value that is a part of names leaves them whole", async () => {
  const login = secret('shop/login', { stringData: { user: 'postgres', kind: 'secret' } });
  const side = (tag: number) => [
    login,
    workload({ image: `postgres:${tag}`, envFrom: [{ secretRef: { name: `postgres-${tag}` } }] }, 'postgres-primary'),
  ];

  const printed = await diff(side(16), side(17));

  expect(printed).not.toContain('hidden');
  expect(printed).toMatch(/secretRef.*"postgres-17"/);
});

test.each([
  ['by its name', { ...variable('DB_PASSWORD', `${NEW}!`), metadata: { name: 'shop', labels: { copy: `${NEW}!` } } }],
  ['by its shape', { ...configMap('shop/copy'), metadata: { name: 'copy', labels: { db: `db://a:${NEW}@db` } } }],
  [
    'though it is cut short',
    { ...configMap('shop/copy'), metadata: { name: 'copy', labels: { token: NEW.repeat(9) } } },
  ],
])('a finding hides a credential %s', async (_, faulty) => {
  const { stdout, stderr } = await command(['check', handWritten(faulty)]);

  expect(stdout + stderr).toMatch(/invalid-label.*\(hidden\)/);
  expect(stdout + stderr).not.toContain(NEW);
});

test('an alias bomb, and long runs of what a pattern starts with, are masked like any text', async () => {
  const levels = Array.from({ length: 30 }, (_, at) => `l${at + 1}: &l${at + 1} [*l${at}, *l${at}, *l${at}]`);
  const runs = ['a', ' ', '://a:', 'password=', 'a: ', '-----BEGIN PRIVATE KEY-----', '\n'].map((run) =>
    run.repeat(20_000),
  );
  const side = (password: string) => [
    { ...file(''), data: { ...runs, bomb: [`l0: &l0 {password: ${password}}`, ...levels].join('\n') } },
  ];

  expect(await diff(side(OLD), side(NEW))).toContain('+ l0: &l0 {password: (hidden, changed)');
});
