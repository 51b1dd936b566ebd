export function labelOf(folder: string): string {
  return ` (${folder})`;
}

/** What the names of a cluster's units end in. One cluster alone needs nothing. */
export class ClusterLabels {
  private earlier?: ReadonlyMap<string, string>;

  /**
   * The second side of a comparison keeps the labels of the first, also for a cluster whose folder has moved.
   * @param folders the folder that each cluster starts from, and no two alike
   */
  public labelsOf(folders: readonly string[]): ReadonlyMap<string, string> {
    const { earlier } = this;
    if (!earlier?.size) {
      this.earlier = new Map(folders.map((folder) => [folder, folders.length > 1 ? labelOf(folder) : '']));
      return this.earlier;
    }
    const gone = [...earlier.keys()].filter((folder) => !folders.includes(folder));
    const hasMoved = gone.length === 1 && folders.length === earlier.size;
    const kept = (folder: string): string =>
      earlier.get(folder) ?? (hasMoved ? earlier.get(gone[0])! : labelOf(folder));
    return new Map(folders.map((folder) => [folder, kept(folder)]));
  }
}
