import { SYNC_WAVE } from '../../manifest/annotations';
import { ObjectIndex } from '../../manifest/object-index';

/** What occurs in the metadata of the own objects, each value once. */
export interface Survey {
  readonly annotationKeys: readonly string[];
  readonly labelKeys: readonly string[];
  /** As written, so of any type. */
  readonly waves: readonly unknown[];
}

/** An install repeats a few keys thousands of times, so a check looks at these before it visits every object. */
export function survey({ own }: ObjectIndex): Survey {
  const [annotationKeys, labelKeys, waves] = [new Set<string>(), new Set<string>(), new Set<unknown>()];
  own.forEach(({ body: { metadata } }) => {
    for (const key in metadata?.annotations) annotationKeys.add(key);
    for (const key in metadata?.labels) labelKeys.add(key);
    waves.add(metadata?.annotations?.[SYNC_WAVE]);
  });
  return { annotationKeys: [...annotationKeys], labelKeys: [...labelKeys], waves: [...waves] };
}
