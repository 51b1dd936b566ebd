import { SYNC_WAVE } from '../../deployers/argo-cd/annotations';
import { ObjectIndex } from '../../model/object-index';

const NONE = {};

/** What occurs in the metadata of the own objects, each value once. */
export interface Survey {
  readonly annotationKeys: readonly string[];
  readonly labelKeys: readonly string[];
  /** As written, so of any type. */
  readonly waves: readonly unknown[];
}

/** An install repeats a few keys thousands of times, so a check looks at these before it visits every object. */
export function survey({ own }: ObjectIndex): Survey {
  const [annotationKeys, labelKeys] = [new Set<string>(), new Set<string>()];
  const waves = new Set<unknown>();
  own.forEach(({ body: { metadata } }) => {
    const annotations = metadata?.annotations ?? NONE;
    const labels = metadata?.labels ?? NONE;
    for (const key in annotations) {
      annotationKeys.add(key);
      if (key === SYNC_WAVE) waves.add(annotations[key]);
    }
    for (const key in labels) labelKeys.add(key);
  });
  return {
    annotationKeys: [...annotationKeys],
    labelKeys: [...labelKeys],
    waves: [...waves],
  };
}
