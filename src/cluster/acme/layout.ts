// What the construct puts into a Traefik pod and the `acme` command relies on. Running pods may be
// older than the command.

/** Label on the pods that keep a store. The value is the Deployment's name. */
export const ACME_POD_LABEL = 'cdk8s-waves/acme-store';
export const TRAEFIK_CONTAINER = 'traefik';
/** The container's variable that holds the store's path. */
export const STORE_VARIABLE = 'ACME_STORE';
export const ACME_FILES = '/etc/acme';
export const STORE_SCRIPT_PATH = `${ACME_FILES}/store.sh`;
export const CHALLENGE_ROUTER_PATH = `${ACME_FILES}/challenge-router.yaml`;
/** How the script's `replace` ends when Traefik wrote the store after it was read. */
export const STORE_CHANGED = 'the store has changed since it was read';
