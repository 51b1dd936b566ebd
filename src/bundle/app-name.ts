// What tells two apps apart when their charts have one name. It comes from the source alone, since bundles are committed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';

/** The file at the top of a project in each of cdk8s's languages, and where it has the project's name. */
const PROJECT_FILES: readonly (readonly [string, RegExp])[] = [
  ['go.mod', /^module\s+"?([^\s"]+)/m],
  ['pyproject.toml', /^name\s*=\s*["']([^"'\n]+)/m],
  ['pom.xml', /^(?:[^]*?<\/parent>)?[^]*?<artifactId>([^<\n]+)/],
];
/** Left out, so that a program has one name whether its source is run, its compiled form, or its test. */
const USUAL_STEPS = ['src', 'lib', 'dist', 'build', 'out', 'main', 'index'];

interface Project {
  readonly folder: string;
  readonly name: string;
}

function contentOf(folder: string, file: string): string {
  try {
    return readFileSync(join(folder, file), 'utf8');
  } catch {
    return '';
  }
}

function packageNameIn(folder: string): string | undefined {
  try {
    const { name } = JSON.parse(contentOf(folder, 'package.json').trim() || '{}');
    return typeof name === 'string' && name ? name : undefined;
  } catch {
    return undefined;
  }
}

/** The last part of the address, which is the same by SSH and by HTTPS. */
function repositoryNameOf(cwd: string): string {
  const { stdout } = spawnSync('git', ['config', '--get', 'remote.origin.url'], { cwd, encoding: 'utf8' });
  return /([\w.-]+?)(\.git)?\/*$/.exec(stdout?.trim() ?? '')?.[1] ?? '';
}

/** The name of the checkout's own folder is never used: it differs from machine to machine. */
function projectAround(folder: string): Project | undefined {
  const name =
    packageNameIn(folder) ?? PROJECT_FILES.map(([file, form]) => form.exec(contentOf(folder, file))?.[1]).find(Boolean);
  if (name) return { folder, name };
  if (existsSync(join(folder, '.git'))) return { folder, name: repositoryNameOf(folder) };
  return folder === dirname(folder) ? undefined : projectAround(dirname(folder));
}

function nameWithin({ folder, name }: Project, path: string, passedOver: readonly string[] = []): string | undefined {
  const steps = relative(folder, path).split(sep);
  return [name, ...steps.filter((step) => !passedOver.includes(step))].filter(Boolean).join('/') || undefined;
}

/** Such as `infra/apps/shop`: the project's name, and the place of the running program in it. */
export function nameOfRunningApp(): string | undefined {
  const script = process.argv[1];
  // Under jsii or a runner the script is theirs, and only the folder says which app it is.
  const isOwn = script && !process.env.JSII_AGENT && !script.split(sep).includes('node_modules');
  const path = isOwn ? resolve(script).replace(/\.[cm]?[jt]sx?$/, '') : process.cwd();
  const project = projectAround(isOwn ? dirname(path) : path);
  if (project) return nameWithin(project, path, USUAL_STEPS);
  // A loose script has no other checkouts, so its folder's name will do.
  return isOwn ? `${basename(dirname(path))}/${basename(path)}` : undefined;
}

/** The start of an app's name: an npm name with its scope, a Go module's host, owner and name, or else one step. */
export function projectOf(app: string): string {
  return /^(?:@[^/]+\/|[^/]+\.[^/]+\/[^/]+\/)?[^/]*/.exec(app)![0];
}

/** For charts with no program, as those that `split` makes: the project's name, and the place of their folder in it. */
export function nameOfOutput(folder: string): string | undefined {
  const project = projectAround(resolve(folder));
  return project && nameWithin(project, resolve(folder));
}
