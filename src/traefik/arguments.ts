/** Traefik's flags by lower-case name. One whose value is undefined is left out. */
export type Flags = Record<string, string | number | boolean | undefined>;

export function under(prefix: string, flags: Flags): Flags {
  return Object.fromEntries(Object.entries(flags).map(([name, value]) => [`${prefix}.${name}`, value]));
}

export function flagNameOf(argument: string): string {
  return argument.replace(/^--/, '').split('=')[0].toLowerCase();
}

/** The value that the arguments give a flag. A bare flag is `true`. */
export function valueAmong(args: readonly string[], name: string): string | undefined {
  const argument = args.findLast((other) => flagNameOf(other) === name.toLowerCase());
  return argument && (/=(.*)/s.exec(argument)?.[1] ?? 'true');
}

/** Whether the arguments turn a switch on, in any spelling that Go takes. */
export function isOn(args: readonly string[], name: string): boolean {
  return /^(1|t|true)$/i.test(valueAmong(args, name) ?? '');
}

export function toArguments(flags: Flags, additional: readonly string[]): string[] {
  const replaced = new Set(additional.map(flagNameOf));
  const own = Object.entries(flags).filter(([name, value]) => value !== undefined && !replaced.has(name.toLowerCase()));
  return [...own.map(([name, value]) => `--${name}=${value}`), ...additional];
}
