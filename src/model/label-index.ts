import { appendTo, getOrInsert, groupBy, list, record, Untyped } from '../manifest/json';
import { matchesSelector } from './selectors';

type Labels = Readonly<Record<string, unknown>>;

const NONE: readonly never[] = [];

/** Finds what a label selector matches in one place, such as a namespace, from the rarest of its labels. */
export class LabelIndex<T> {
  private readonly byPlace: Map<string, T[]>;
  private readonly byLabel = new Map<string, Map<string, T[]>>();
  private readonly matched = new Map<string, T[]>();

  public constructor(
    items: readonly T[],
    placeOf: (item: T) => string,
    private readonly labelsOf: (item: T) => Labels,
  ) {
    this.byPlace = groupBy(items, placeOf);
  }

  /** With no selector, everything there. */
  public matching(place: string, selector?: Untyped): readonly T[] {
    let fewest: readonly T[] = this.byPlace.get(place) ?? NONE;
    if (!selector) return fewest;
    // A few are sooner tried than indexed.
    if (fewest.length > 4)
      for (const some of this.narrowings(place, selector)) if (some.length < fewest.length) fewest = some;
    const match = (): T[] => fewest.filter((item) => matchesSelector(selector, this.labelsOf(item)));
    // Many may share a selector that matches many.
    return fewest.length > 32 ? getOrInsert(this.matched, `${place} ${JSON.stringify(selector)}`, match) : match();
  }

  private narrowings(place: string, { matchLabels, matchExpressions }: Untyped): (readonly T[])[] {
    const index = getOrInsert(this.byLabel, place, () => {
      const byLabel = new Map<string, T[]>();
      for (const item of this.byPlace.get(place)!)
        for (const [key, value] of Object.entries(this.labelsOf(item))) appendTo(byLabel, `${key}=${value}`, item);
      return byLabel;
    });
    const withLabel = (key: string, value: unknown): readonly T[] => index.get(`${key}=${value}`) ?? NONE;
    const choices = list(matchExpressions).filter((term) => term?.operator === 'In');
    return [
      ...Object.entries(record(matchLabels)).map(([key, value]) => withLabel(key, value)),
      ...choices.map(({ key, values }) => [...new Set(list(values))].flatMap((value) => withLabel(key, value))),
    ];
  }
}
