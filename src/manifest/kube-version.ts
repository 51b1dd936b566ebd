import { Syntax } from './syntax';

/** Providers add what they like after the minor version: `1.34+`, `1.34-gke.1`. */
const VERSION = /^v?1\.(\d{1,3})([-+.][-+.\w]*)?$/;

export const KUBE_VERSION: Syntax = {
  expected: 'a version of Kubernetes such as 1.34 or v1.34.3+k3s1',
  accepts: (value) => VERSION.test(value),
};

/** 34 for `1.34` or `v1.34.3+k3s1`. */
export function minorOf(version: string | undefined): number | undefined {
  const minor = VERSION.exec(version ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor);
}
