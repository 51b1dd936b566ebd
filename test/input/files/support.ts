import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from '../../support/charts';

/** A new folder with these files. A list of objects is written as YAML documents. */
export function folderWith(files: Record<string, string | Buffer | object[]>): string {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), Array.isArray(content) ? yamlOf(content) : content);
  }
  return folder;
}

export function yamlOf(objects: object[]): string {
  return objects.map((body) => `---\n${JSON.stringify(body)}\n`).join('');
}

export function fileWith(content: string | object[]): string {
  return join(folderWith({ 'input.yaml': content }), 'input.yaml');
}

export function filesIn(folder: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(folder)
      .sort()
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );
}

/** What a synthesis wrote, as `split` writes it into a folder that belongs to no project, and so to no app. */
export function filesOfNoApp(folder: string): Record<string, string> {
  const files = Object.entries(filesIn(folder));
  return Object.fromEntries(files.map(([name, text]) => [name, text.replace(',"app":"cdk8s-waves"', '')]));
}

export function object(apiVersion: string, kind: string, name: string, rest: any = {}): any {
  return { apiVersion, kind, ...rest, metadata: { name, ...rest.metadata } };
}

export function configMap(name: string, namespace?: string): any {
  return object('v1', 'ConfigMap', name, { metadata: { namespace } });
}

export function workload(kind: string, name: string, podSpec: any = {}, metadata: any = {}): any {
  const template = {
    metadata: { labels: { app: name } },
    spec: {
      containers: [{ name: 'main', image: 'nginx' }],
      ...(kind.endsWith('Job') && { restartPolicy: 'Never' }),
      ...podSpec,
    },
  };
  if (kind === 'Pod') return object('v1', kind, name, { metadata, spec: template.spec });
  if (kind === 'CronJob')
    return object('batch/v1', kind, name, {
      metadata,
      spec: { schedule: '@daily', jobTemplate: { spec: { template } } },
    });
  if (kind === 'Job') return object('batch/v1', kind, name, { metadata, spec: { template } });
  return object('apps/v1', kind, name, { metadata, spec: { selector: { matchLabels: { app: name } }, template } });
}

export function crd(kind: string, scope = 'Namespaced'): any {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [
    {
      name: 'v1',
      served: true,
      storage: true,
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    },
  ];
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.example.com`, {
    spec: { group: 'example.com', scope, names: { kind, plural }, versions },
  });
}
