import { posix } from 'node:path';
import { getOrInsert, memoize, text, withSortedKeys } from '../../manifest/json';
import { Application, applicationOf, clusterFrom, isArgoKind } from '../../model/application';
import { instanceNamesOf } from './application';
import { expandApplicationSet } from './application-set';
import { MAX_APPLICATIONS } from './application-set/budget';
import { refusal } from '../files/refusal';
import { Repository } from './repository';
import { readApplication } from './sources';
import { SourceReader } from './sources/source-reader';

/** An Application, and those that it deploys. */
export interface Branch {
  readonly application: Application;
  readonly reading: SourceReader;
  readonly children: Branch[];
}

/** A chart can make a new Application of itself for ever. */
export const MAX_DEPTH = 20;

/** The same for two definitions of an Application that deploy the same, however they spell the repository. */
function purposeOf({ name, cluster, sources }: Application): string {
  const read = sources.map((source) => ({
    ...source,
    repoURL: '',
    targetRevision: '',
    path: posix.join(text(source.path), './'),
  }));
  return JSON.stringify([name, cluster, withSortedKeys(read)]);
}

async function applicationsHeldBy(holder: SourceReader): Promise<Application[]> {
  const applications: Application[] = [];
  for (const document of holder.documents) {
    if (isArgoKind(document, 'Application')) applications.push(applicationOf(document));
    if (isArgoKind(document, 'ApplicationSet')) applications.push(...(await expandApplicationSet(holder, document)));
  }
  return applications;
}

export function everyBranch(branch: Branch): Branch[] {
  return [branch, ...branch.children.flatMap(everyBranch)];
}

/** Follows Applications to their sources, and reads each source once. */
export class Follower {
  private readonly applicationsIn = memoize(applicationsHeldBy);
  private readonly readings = new Map<string, Promise<SourceReader>>();

  public constructor(private readonly repository: Repository) {}

  /**
   * A tree for each Application that this reading holds.
   * @param narrow may leave out an Application, or some of its sources
   */
  public async branchesOf(
    holder: SourceReader,
    narrow = (application: Application): Application[] => [application],
  ): Promise<Branch[]> {
    return Promise.all(
      (await this.applicationsIn(holder)).flatMap(narrow).map((application) => this.treeOf(application)),
    );
  }

  /** Level by level, so that an Application that is held twice, or that holds itself, has one certain place. */
  private async treeOf(application: Application): Promise<Branch> {
    const root = await this.branchOf(application);
    const purpose = purposeOf(application);
    const isRoot = (child: Application): boolean => purposeOf(child) === purpose;
    const seen = new Set<string>();
    for (let level = [{ parent: root, host: '' }], depth = 0; level.length > 0; depth++) {
      const held = await Promise.all(level.map(({ parent }) => this.applicationsIn(parent.reading)));
      const next = level.map(async ({ parent, host: above }, at) => {
        const host = clusterFrom(above, parent.application);
        const isNew = (child: Application): boolean =>
          seen.size < seen.add(JSON.stringify([host, child.document.body.metadata?.namespace, purposeOf(child)])).size;
        const children = held[at].filter((child) => !isRoot(child) && isNew(child));
        if (children.length > 0 && (depth >= MAX_DEPTH || this.readings.size > MAX_APPLICATIONS)) {
          const cause = `its Applications lie over ${MAX_DEPTH} deep, or beyond the first ${MAX_APPLICATIONS}`;
          const fix = 'look for an Application that makes more of itself, or read a part of the repository';
          await parent.reading.fail(
            refusal(parent.reading.origin, { id: 'input-limit', cause, fix }),
            'its Applications',
            (inputs) =>
              // What they deploy may lie anywhere.
              inputs.addFolder(this.repository.checkout, '.'),
          );
        } else parent.children.push(...(await Promise.all(children.map((child) => this.branchOf(child)))));
        return parent.children.map((child) => ({ parent: child, host }));
      });
      level = (await Promise.all(next)).flat();
    }
    return root;
  }

  private async branchOf(application: Application): Promise<Branch> {
    const { origin, body } = application.document;
    const key = JSON.stringify([instanceNamesOf(application), origin.file, withSortedKeys(body.spec)]);
    const reading = await getOrInsert(this.readings, key, () => readApplication(this.repository, application));
    return { application, reading, children: [] };
  }
}
