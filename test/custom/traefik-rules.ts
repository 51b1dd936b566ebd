/** Rules, and what `check` says of each under Traefik 3. `isLoaded` marks one that Traefik loads and never matches. */
export const RULES: [rule: string, id?: string, isLoaded?: boolean][] = [
  ['Host(`a.example.com`) && (PathPrefix(`/a`) || !Path("/b"))'],
  ['host(`a.example.com`) &&\n  Header(`X`, `a, b`) && Query(`a`)'],
  ['HostRegexp(`^[a-z]{2}\\p{L}\\.example\\.com$`)'],
  ['Host(`a.example.com`, `b.example.com`)', 'old-rule-syntax'],
  ['Method(`GET`, `POST`)', 'old-rule-syntax'],
  ['Headers(`X`, `a`)', 'old-rule-syntax'],
  ['HostHeader(`a.example.com`)', 'old-rule-syntax'],
  ['HostRegexp(`{name:[a-z]+}.example.com`)', 'old-rule-syntax', true],
  ['PathPrefix(`/users/{id}`)', 'old-rule-syntax', true],
  ['PathRegexp(`^/(?!admin)`)', 'old-rule-syntax'],
  ["Host('a.example.com')", 'invalid-rule'],
  ['Host(`a.example.com`) & Path(`/`)', 'invalid-rule'],
  ['(Host(`a.example.com`)', 'invalid-rule'],
  ['Host(``)', 'invalid-rule'],
  ['PathPrefix(`api`)', 'invalid-rule'],
  ['Prefix(`/api`)', 'invalid-rule'],
];
