import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Document } from '../../manifest/resource';
import { cachePath, writeCache } from './cache';
import { digestOf } from './digest';
import { MAX_BYTES } from './limits';
import { parseManifests } from './parse';
import { refusal, TOO_LARGE } from './refusal';

const TIMEOUT_SECONDS = 120;

/**
 * Synthesis is synchronous and `fetch` is not, so a child process does it. The URL may hold a token, so it is no
 * argument. It ends with its parent, which cannot end it on a signal while it waits.
 */
const DOWNLOAD = `
const parent = process.ppid;
setInterval(() => process.ppid === parent || process.exit(1), 100).unref();
(async () => {
  const response = await fetch(require('node:fs').readFileSync(0, 'utf8'));
  if (!response.ok) throw new Error('HTTP ' + response.status);
  await require('node:stream/promises').pipeline(response.body ?? [], process.stdout);
})().catch((error) => process.stderr.write(String(error.cause?.code ?? error.cause?.message ?? error.message), () => process.exit(1)));`;

/** Text with the credentials and query of each URL in it left out. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s/]*@/g, '').replace(/(:\/\/[^\s?]*)\?[^\s"]*/g, '$1');
}

function readCache(sha256: string): Buffer | undefined {
  try {
    const bytes = readFileSync(cachePath(sha256));
    return digestOf(bytes) === sha256 ? bytes : undefined;
  } catch {
    return undefined;
  }
}

function download(url: string, sha256: string, file: string): Buffer {
  const env = {
    NODE_USE_ENV_PROXY: '1',
    ...process.env,
    NODE_OPTIONS: process.env.NODE_OPTIONS?.match(/--use-[a-z]+-ca/g)?.join(' '),
  };
  const options = { input: url, env, maxBuffer: MAX_BYTES, timeout: TIMEOUT_SECONDS * 1000 };
  const { status, stdout, stderr, error } = spawnSync(process.execPath, ['--no-warnings', '-e', DOWNLOAD], options);
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'ENOBUFS') throw refusal({ file }, TOO_LARGE);
  if (status !== 0) {
    const why =
      code === 'ETIMEDOUT'
        ? `not done after ${TIMEOUT_SECONDS} s`
        : (code ?? withoutCredentials(stderr.toString().trim()));
    const fix = `check the URL and the network, or save the file as ${cachePath(sha256)}`;
    throw refusal({ file }, { id: 'download-failed', cause: `the download failed (${why})`, fix });
  }
  if (digestOf(stdout) !== sha256) {
    const fix = 'use a URL whose content never changes, and update the digest only if you trust the new content';
    throw refusal(
      { file },
      { id: 'checksum-mismatch', cause: `the download has SHA-256 ${digestOf(stdout)}, not ${sha256}`, fix },
    );
  }
  writeCache(cachePath(sha256), stdout);
  return stdout;
}

/** The objects at a URL. The content is cached under its digest, so only the first run needs the network. */
export function readUrl(url: string, sha256: string | undefined): Document[] {
  const file = withoutCredentials(String(url));
  if (!/^https?:\/\/[^\s/@]+(\/\S*)?$/i.test(url) || !URL.canParse(url)) {
    throw refusal(
      { file },
      {
        id: 'invalid-url',
        cause: 'this is no plain http:// or https:// URL',
        fix: 'give one, with no user name or password in it',
      },
    );
  }
  const digest = /^(?:sha256:)?([0-9a-f]{64})$/.exec(String(sha256).toLowerCase())?.[1];
  if (!digest) {
    const fix =
      'give the 64 hex digits that "curl -sL URL | sha256sum" prints; on the command line, as URL#sha256=DIGEST';
    throw refusal({ file }, { id: 'invalid-checksum', cause: 'the URL has no valid SHA-256', fix });
  }
  return parseManifests(readCache(digest) ?? download(url, digest, file), file);
}
