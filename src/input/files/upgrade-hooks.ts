// A template may make a hook only under `.Release.IsUpgrade`, which a rendering for an install never shows.
import { isDeepStrictEqual } from 'node:util';
import { helmHookTypes, withHelmHook } from '../../deployers/helm';
import { eventsOf } from '../../deployers/helm/hooks';
import { groupBy } from '../../manifest/json';
import { Document, identityOf } from '../../manifest/resource';

const UPGRADE_TYPES = ['pre-upgrade', 'post-upgrade'];

function isUpgradeHook({ body }: Document): boolean {
  return eventsOf(helmHookTypes(body)).includes('upgrade');
}

function templateOf({ body, origin }: Document): string {
  return `${origin.file} ${body.kind}`;
}

/** The upgrade's hooks that the install's rendering does not show as such, each with its other form there, if any. */
function hiddenHooks(install: readonly Document[], upgrade: readonly Document[]): [Document, Document | undefined][] {
  const byIdentity = groupBy(install, ({ body }) => identityOf(body));
  const inUpgrade = new Set(upgrade.map(({ body }) => identityOf(body)));
  // A name may be random, or tell the occasion.
  const renamed = groupBy(
    install.filter(({ body }) => !inUpgrade.has(identityOf(body))),
    templateOf,
  );
  return upgrade.filter(isUpgradeHook).flatMap((hook): [Document, Document | undefined][] => {
    const named = byIdentity.get(identityOf(hook.body));
    if (named) return named.some(isUpgradeHook) ? [] : [[hook, named[0]]];
    const alike = renamed.get(templateOf(hook)) ?? [];
    const at = alike.findIndex(isUpgradeHook);
    if (at >= 0) alike.splice(at, 1);
    return at >= 0 ? [] : [[hook, undefined]];
  });
}

/**
 * The objects of an install, with the hooks that only an upgrade's rendering has. It is the same list if there are none.
 * A Job that an install creates among the ordinary objects starts when a post-install hook would.
 */
export function withUpgradeHooks(install: Document[], upgrade: readonly Document[]): Document[] {
  const [changed, added] = [new Map<Document, Document>(), [] as Document[]];
  for (const [hook, other] of hiddenHooks(install, upgrade)) {
    const onUpgrade = helmHookTypes(hook.body).filter((type) => UPGRADE_TYPES.includes(type));
    const onInstall = other ? helmHookTypes(other.body) : [];
    if (!other) added.push({ ...hook, body: withHelmHook(hook.body, onUpgrade, hook.body) });
    // Any other ordinary object is simply there when the upgrade begins.
    else if (onInstall.length > 0 || other.body.kind === 'Job') {
      const types = onInstall.length > 0 ? onInstall : ['post-install'];
      // A Job that does something else on an upgrade is a second hook of the same name.
      const isSame = isDeepStrictEqual(other.body.spec, hook.body.spec);
      const body = isSame
        ? withHelmHook(other.body, [...types, ...onUpgrade], hook.body)
        : withHelmHook(other.body, types, other.body);
      changed.set(other, { ...other, body });
      if (!isSame) added.push({ ...hook, body: withHelmHook(hook.body, onUpgrade, hook.body) });
    }
  }
  return changed.size + added.length === 0 ? install : [...install.map((each) => changed.get(each) ?? each), ...added];
}
