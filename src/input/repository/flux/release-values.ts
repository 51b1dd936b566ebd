// The values of a HelmRelease. See chartutil/values.go in fluxcd/pkg.
import { InputError } from '../../../findings/finding';
import { isRecord, list, ownField, record, setField, shallowCopy, text, Untyped } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { FluxObject } from '../../../model/flux';
import { parseValues } from '../../files';
import { refusal, unlessRefused } from '../../files/refusal';
import { NotRead } from '../../unit';
import { Fingerprint } from '../fingerprint';
import { withoutHash } from '../mentions';
import { GivenValues } from '../sources/unread-values';
import { HeldObjects } from './held';
import { setAtPath, setLiteralAtPath } from './release-paths';

type Values = Record<string, Untyped>;

/** Maps are merged, and any other value replaces. A map that only one side has is shared with the result, as in Go. */
export function mergedMaps(under: Readonly<Values>, over: Readonly<Values>): Values {
  const merged = shallowCopy(under);
  for (const [key, value] of Object.entries(over)) {
    const known = ownField(merged, key);
    setField(merged, key, isRecord(value) && isRecord(known) ? mergedMaps(known, value) : value);
  }
  return merged;
}

export class ReleaseValues {
  public merged: Values = {};
  public readonly given: GivenValues[] = [];
  /** Why they may be others in the cluster. */
  public doubt?: string;
  /** A whole file of them is not known, so it may deploy more than we render. */
  public lacking?: NotRead;
  /** Flux cannot put them together. */
  public fault?: InputError;
  private readonly inline: Values;
  private readonly unknown = new Map<string, unknown[]>();

  public constructor(
    private readonly release: FluxObject,
    private readonly cluster: HeldObjects,
  ) {
    const { spec, document } = release;
    this.inline = JSON.parse(JSON.stringify(record(spec.values)));
    list(spec.valuesFrom)
      .map(record)
      .forEach((reference) => this.add(reference));
    this.merged = mergedMaps(this.merged, this.inline);
    this.given.push({ values: spec.values, origin: document.origin });
  }

  public addUnknownTo(inputs: Fingerprint): void {
    this.unknown.forEach((entries, label) => inputs.addValue(label, entries));
  }

  private add(reference: Untyped): void {
    const [kind, name, key] = [text(reference.kind), text(reference.name), text(reference.valuesKey) || 'values.yaml'];
    const holder = this.cluster.find(kind, this.release.namespace, name);
    const content = ownField(record(holder?.body.stringData), key) ?? ownField(record(holder?.body.data), key);
    if (holder && content === undefined && reference.optional) return;
    // What a Secret holds would show in the objects, and so in findings and in a diff.
    const isKnown = kind === 'ConfigMap' && typeof content === 'string' && !content.startsWith('ENC[');
    if (isKnown) return this.addKnown(reference, content, holder!, `${key} of the ConfigMap ${name}`);

    const label = `${kind}/${withoutHash(name)}`;
    this.unknown.set(label, [...(this.unknown.get(label) ?? []), [key, reference.targetPath, content]]);
    const reason = `its values from the ${kind} ${withoutHash(name)} are not read`;
    this.doubt ??= reason;
    if (!holder && reference.optional) return;
    if (reference.targetPath) setLiteralAtPath(this.withInline(), text(reference.targetPath), '${VALUES_FROM}');
    else this.lacking ??= new NotRead(reason, 'compare the output of "helm template" with the values of each side');
  }

  private addKnown({ targetPath, literal }: Untyped, content: string, { origin }: Document, what: string): void {
    if (targetPath) {
      if ((literal ? setLiteralAtPath : setAtPath)(this.withInline(), text(targetPath), content)) return;
      const fix =
        'check the path. Flux reads the value as "helm --set" does, so escape its commas or set literal: true';
      return this.refuse(`Flux cannot put ${what} at the targetPath ${targetPath}`, fix);
    }
    const documents = unlessRefused(() => parseValues(content, '', () => {}));
    const values = documents?.[0] ?? {};
    if (documents && isRecord(values)) {
      this.given.push({ values, origin });
      this.merged = mergedMaps(this.merged, JSON.parse(JSON.stringify(values)));
    } else if (content.includes('${')) {
      // A variable may stand for several lines.
      this.unknown.set(what, [content]);
      this.lacking ??= new NotRead((this.doubt = `${what} has a variable whose value is not known`));
    } else
      this.refuse(`${what} is no YAML map, so Flux cannot take values from it`, 'correct it, or give a targetPath');
  }

  /** A value is set in maps that the inline values share, which is how it mostly wins over them. */
  private withInline(): Values {
    return (this.merged = mergedMaps(this.merged, this.inline));
  }

  private refuse(cause: string, fix: string): void {
    this.fault ??= refusal(this.release.document.origin, { id: 'render-failed', cause, fix });
  }
}
