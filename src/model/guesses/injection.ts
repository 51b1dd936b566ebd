const ASKS = /\/(.*inject(ion)?|inject-.*|sidecar|enabled?|agent|mesh)$/;

/** For a webhook with no facts: whether a key is of its name, or of its domain and sounds like a request. */
export function soundsLikeOptIn(webhook: string): (key: string) => boolean {
  const domain = `.${webhook.split('.').slice(-2).join('.')}/`;
  return (key) => key.startsWith(`${webhook}/`) || (`.${key}`.includes(domain) && ASKS.test(key));
}
