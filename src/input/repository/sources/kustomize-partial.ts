// A build without what cannot be read. All that aims at the missing objects must be harmless then.
import { posix } from 'node:path';
import { isRecord, leavesOf, list, memoize, record, text, Untyped } from '../../../manifest/json';
import { Doubt, groupOf } from '../../../manifest/resource';
import { parseAsKustomize } from '../../files/parse';
import { unlessRefused } from '../../files/refusal';
import { NotRead } from '../../unit';
import { Mentions, writtenForms } from '../mentions';
import { FETCH, notFetched } from '../render-sandbox';
import { Remote } from './kustomization';
import { Fields, isMerged, PLUGIN_FIELDS, RESOURCE_FIELDS, valuesAt, withItems } from './kustomize-fields';
import { BuildPart, KustomizeBuild } from './kustomize-build';
import { suspectFieldsOf } from './kustomize-charts';
import { Patch, patchOf } from './kustomize-patches';

const GENERATORS = { configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' };
/** Each can fail for want of an object or a field. */
const CHANGING_FIELDS =
  'patches patchesStrategicMerge patchesJson6902 replacements replicas vars transformers validators'.split(' ');

/** A patch that names its target must find it, and one that selects it need not. */
function selecting({ item, documents }: Patch): unknown[] {
  const isNamed = (each: Untyped): boolean => !!text(each?.kind) && !!text(each.metadata?.name);
  if (item.target || documents.length === 0 || !documents.every(isNamed)) return [item];
  return documents.map((each) => {
    const { apiVersion, kind, metadata } = each;
    const name = metadata.name.replace(/[^\w-]/g, '\\$&');
    const target = { group: groupOf(text(apiVersion)), kind, name, namespace: metadata.namespace };
    return documents.length === 1
      ? { ...item, target }
      : { patch: JSON.stringify(each), options: item.options, target };
  });
}

export class PartialBuild {
  /** Why it is not whole. */
  public readonly reason: NotRead;
  private readonly items: ReadonlySet<unknown>;
  /** For each part, the folders whose fields apply to objects that are left out. */
  private readonly open = new Map<BuildPart, Set<string>>();
  /** Selects the objects that lack a value which was to come from what is left out. */
  private readonly unfilled: Untyped[] = [];
  private readonly lostVariables: string[] = [];
  private readonly localNames = memoize((kind: string) => this.namesOf(kind));
  private readonly documentsOf = memoize(({ checkout, inputs }: BuildPart): Untyped[] =>
    [...inputs.resources].flatMap((file) => unlessRefused(() => parseAsKustomize(checkout.read(file), file)) ?? []),
  );

  /**
   * @param remote what is not fetched
   * @param isBare leaves out all patches and the like around what is missing, since some need it
   */
  public constructor(
    private readonly build: KustomizeBuild,
    private readonly remote: KustomizeBuild['remote'],
    private readonly isBare = false,
  ) {
    const [first] = remote;
    this.reason =
      build.plugins[0]?.reason ??
      build.unreadBases.get(first.reference) ??
      new NotRead(notFetched(first.reference), FETCH);
    this.items = new Set(remote.map(({ item }) => item));
    for (const part of build.parts) {
      const here = [
        ...part.inputs.remote.filter((each) => each.role !== 'data' && remote.includes(each)),
        ...part.inputs.plugins,
      ];
      this.open.set(part, new Set(here.map(({ folder }) => folder)));
    }
    this.spread();
  }

  /** Whether what is left out only adds objects, so that the others are as the whole build gives them. */
  public get isExact(): boolean {
    return !this.mayChangeAll && this.unfilled.length + this.lostVariables.length === 0;
  }

  /** Whether Kustomize has anything to render or to judge. */
  public get isWorthRunning(): boolean {
    const isSuspect = ({ role, item }: Remote): boolean => role === 'chart' && suspectFieldsOf(item).length > 0;
    return this.build.hasLocalObjects || (!this.isBare && this.remote.some(isSuspect));
  }

  private get mayChangeAll(): boolean {
    return (
      this.isBare ||
      this.remote.some(({ role }) => role === 'component' || role === 'file') ||
      this.build.plugins.some(({ field }) => field === 'transformers')
    );
  }

  public bare(): PartialBuild {
    return new PartialBuild(this.build, this.remote, true);
  }

  public lacksObjects(part: BuildPart, folder: string): boolean {
    return this.open.get(part)!.has(folder);
  }

  /** Known once every kustomization has gone through `fieldsOf`. */
  public doubtOf(body: Untyped): Doubt | undefined {
    const reason = `it may yet be changed: ${this.reason.message}`;
    const isUnfinished =
      this.unfilled.some(({ kind = body.kind, name = '' }) => kind === body.kind && this.mayName(name, body)) ||
      this.lostVariables.some((name) => JSON.stringify(body).includes(`$(${name})`));
    return isUnfinished || this.mayChangeAll ? { reason, isUnfinished } : undefined;
  }

  /** Adds what its kustomizations may put into the objects that are left out. */
  public mention(mentions: Mentions): void {
    mentions.prefixes.push(...this.affixes('namePrefix'));
    mentions.suffixes.push(...this.affixes('nameSuffix'));
    for (const part of this.build.parts) {
      for (const [file, fields] of part.inputs.kustomizations) {
        const folder = posix.dirname(file);
        if (!this.lacksObjects(part, folder)) continue;
        const at = (...keys: string[]): Untyped[] => keys.flatMap((key) => valuesAt(fields, key));
        const merged = at(...Object.keys(GENERATORS)).filter(isMerged);
        mentions.add([at('helmCharts.valuesInline', 'commonAnnotations'), merged.map(({ literals }) => literals)]);
        for (const written of at('patches', 'patchesStrategicMerge', 'patchesJson6902')) {
          const { item, documents } = patchOf(part.checkout, folder, written);
          for (const each of documents.flat().map(record)) {
            const { kind, name } = item.target ?? { kind: each.kind, name: each.metadata?.name };
            if (kind && name && this.isLocal(kind, name)) continue;
            mentions.add(each.op ? each.value : { ...each, metadata: each.metadata?.annotations });
          }
        }
      }
    }
  }

  /** A kustomization as Kustomize is given it. */
  public fieldsOf(part: BuildPart, folder: string, written: Fields): Fields {
    const plugins = part.inputs.plugins.filter((each) => each.folder === folder).map(({ item }) => item);
    const isLeftOut = (item: Untyped): boolean => this.items.has(item) || this.items.has(item?.path);
    const lists = [...RESOURCE_FIELDS, ...CHANGING_FIELDS, ...PLUGIN_FIELDS];
    let fields = withItems(written, [...lists, 'components', 'crds', 'configurations'], (item) =>
      isLeftOut(item) ? [] : [item],
    );
    fields = withItems(fields, ['helmCharts'], (item) =>
      !isLeftOut(item) ? [item] : this.isBare ? [] : suspectFieldsOf(item),
    );
    fields = withItems(fields, PLUGIN_FIELDS, (item) => (plugins.includes(item) ? [] : [item]));
    fields = withItems(fields, Object.keys(GENERATORS), (item) => [this.withoutRemoteData(record(item))]);
    if (this.items.has(fields.openapi?.path)) fields = { ...fields, openapi: null };
    if (this.lacksObjects(part, folder)) fields = this.relaxed(part, folder, fields);
    this.refuseRemote(fields);
    return fields;
  }

  /** Kustomize would fetch it. */
  public refuseRemote(fields: unknown): void {
    const files = this.remote.filter(({ role }) => ['file', 'values', 'data'].includes(role));
    const texts = files.length > 0 ? leavesOf(fields) : [];
    if (files.some(({ reference }) => texts.some((each) => each.endsWith(reference)))) throw this.reason;
  }

  /** A remote file of a generator leaves its key, with no value. */
  private withoutRemoteData(generator: Fields): Fields {
    const isLeftOut = (item: string): boolean => this.items.has(item.slice(item.indexOf('=') + 1));
    const lost = list(generator.files).map(text).filter(isLeftOut);
    if (lost.length === 0) return generator;
    const keys = lost.map((item) => (item.includes('=') ? item.split('=')[0] : posix.basename(item)));
    const files = list(generator.files).filter((item) => !lost.includes(item));
    return { ...generator, files, literals: [...list(generator.literals), ...keys.map((key) => `${key}=`)] };
  }

  /** A kustomization lacks what its bases lack, and a component works on the objects of those that use it. */
  private spread(): void {
    const links = this.build.parts.flatMap((part) => [
      ...part.inputs.bases.map(({ folder, path, role }) => ({ part, folder, role, base: part, path })),
      ...part.inputs.remote.flatMap(({ folder, reference, role }) => {
        const base = this.build.ownBases.get(reference);
        return base ? { part, folder, role, base, path: base.path } : [];
      }),
    ]);
    for (let grew = true; grew;) {
      grew = false;
      for (const { part, folder, role, base, path } of links) {
        const [above, below] = [this.lacksObjects(part, folder), this.lacksObjects(base, path)];
        if (above === below || (above && role !== 'component')) continue;
        this.open.get(part)!.add(folder);
        this.open.get(base)!.add(path);
        grew = true;
      }
    }
  }

  private relaxed(part: BuildPart, folder: string, written: Fields): Fields {
    const keep = (from: Fields, key: string, test: (item: Untyped) => boolean): Fields =>
      withItems(from, [key], (item) => (test(record(item)) ? [item] : []));
    let fields = written;
    for (const [key, kind] of Object.entries(GENERATORS)) {
      // By itself it would be half an object.
      fields = keep(fields, key, (each) => !isMerged(each) || (!this.isBare && this.isLocal(kind, each.name)));
    }
    if (this.isBare) return withItems(fields, CHANGING_FIELDS, () => []);

    const patches = ['patchesStrategicMerge', 'patches'].flatMap((key) =>
      valuesAt(fields, key).flatMap((item) => selecting(patchOf(part.checkout, folder, item))),
    );
    fields = withItems(fields, ['patchesStrategicMerge', 'patches'], () => []);
    if (patches.length > 0) fields = { ...fields, patches };
    fields = keep(fields, 'replicas', ({ name }) => this.isLocal('', name));
    fields = keep(fields, 'vars', ({ name, objref }) => {
      const isFound = this.isLocal(text(objref?.kind), objref?.name);
      if (!isFound) this.lostVariables.push(text(name));
      return isFound;
    });
    return withItems(fields, ['replacements'], (item) => {
      const all = item?.path ? patchOf(part.checkout, folder, item).documents.flat() : [item];
      const lost = all.filter(
        (each) => isRecord(each?.source) && !this.isLocal(text(each.source.kind), each.source.name),
      );
      this.unfilled.push(...valuesAt({ lost }, 'lost.targets.select').map(record));
      return lost.length === 0 ? [item] : all.filter((each) => !lost.includes(each));
    });
  }

  private mayName(name: unknown, body: Untyped): boolean {
    return text(body.metadata?.name).includes(text(name));
  }

  /** An empty kind or name stands for any. A name may have gained prefixes and suffixes on the way. */
  private isLocal(kind: string, name: unknown): boolean {
    const names = this.localNames(kind);
    const forms = writtenForms(text(name), this.affixes('namePrefix'), this.affixes('nameSuffix'));
    return name ? [...forms].some((form) => names.has(form)) : names.size > 0;
  }

  private affixes(field: string): string[] {
    return this.build.valuesAt(field).map(text);
  }

  private namesOf(kind: string): Set<string> {
    const documents = this.build.parts.flatMap(this.documentsOf).flatMap((each) => each?.items ?? each);
    const generated = Object.entries(GENERATORS).flatMap(([key, made]) =>
      this.build.valuesAt(key).flatMap((each) => (isMerged(each) ? [] : { kind: made, metadata: each })),
    );
    const isOfKind = (each: Untyped): boolean => (kind ? each?.kind === kind : isRecord(each?.spec?.template));
    return new Set([...documents, ...generated].filter(isOfKind).map(({ metadata }) => text(metadata?.name)));
  }
}
