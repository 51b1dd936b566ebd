// The Applications among files that are taken as they lie, such as an output folder.
import { dirname, posix, resolve } from 'node:path';
import { parseHeader } from '../../bundle/format';
import { chartOfGlob } from '../../manifest/bundle-glob';
import { groupBy, text, Untyped } from '../../manifest/json';
import { Document, nameOf } from '../../manifest/resource';
import { pathFrom } from '../../manifest/root-paths';
import { Application, applicationOf, definesApplications, isArgoKind } from '../../model/application';
import { Input, InputUnit, Skipped } from '../unit';
import { Assembly } from './assembly';
import { isUnder } from './checkout';
import { Follower } from './follow';
import { inRepository, RepositoryOptions } from './read';
import { Root } from './roots';
import { RepositoryScan } from './scan';
import { SourceReader } from './sources/source-reader';

/** Tells the sources that select files of this unit, as those of an app of apps do. Those are read already. */
function selectsFrom({ documents, folder }: InputUnit, root: string): (source: Untyped) => boolean {
  const charts = new Set(documents.flatMap(({ comments }) => parseHeader(comments)?.chart ?? []));
  const place = folder && pathFrom(root, resolve(folder));
  return ({ path, directory, helm, kustomize, plugin }) => {
    if (!path || helm || kustomize || plugin) return false;
    const chart = chartOfGlob(text(directory?.include));
    if (chart !== undefined && charts.has(chart)) return true;
    return !!place && place !== '.' && isUnder(place, posix.join(text(path), '.').replace(/\/$/, ''));
  };
}

function rendersSomething({ sources }: Application): boolean {
  return sources.some(({ path, chart }) => path || chart);
}

/** For a command that does not follow them, so that it says what it has not looked into. */
export function unfollowedIn(unit: InputUnit, root: string): Skipped[] {
  const definitions = unit.documents.filter(definesApplications);
  if (definitions.length === 0) return [];
  const isRead = selectsFrom(unit, root);
  return definitions.flatMap((document): Skipped[] => {
    const [file, name] = [document.origin.file!, nameOf(document.body)];
    const reason = 'the files are taken as they lie, so what it deploys is not read';
    if (isArgoKind(document, 'ApplicationSet')) return [{ file, reason: `ApplicationSet ${name}: ${reason}` }];
    const application = applicationOf(document);
    const sources = application.sources.filter((source) => !isRead(source));
    return rendersSomething({ ...application, sources }) ? [{ file, reason, application: name }] : [];
  });
}

/** The unit, and one for each Application that deploys more than the unit holds. */
export function followApplicationsIn(unit: InputUnit, options: RepositoryOptions): Promise<Input> {
  const [{ named }] = options.folders;
  return inRepository(options, false, async (repository) => {
    const isSelected = selectsFrom(unit, options.root);
    const withoutRead = (application: Application): Application[] => {
      const sources = application.sources.filter((source) => !isSelected(source) || repository.isPinned(source));
      return rendersSomething({ ...application, sources }) ? [{ ...application, sources }] : [];
    };
    // A folder tells apart the Applications of one name, and a bundle's own name changes with its wave.
    const folderOf = ({ origin }: Document): string => (unit.folder ? pathFrom(named, dirname(origin.file!)) : '.');
    const follower = new Follower(repository);
    const rootOf = async ([path, documents]: [string, Document[]]): Promise<Root> => {
      const reading = new SourceReader(repository, documents[0].origin);
      reading.add(documents);
      return {
        type: 'file',
        path,
        reading,
        branches: await follower.branchesOf(reading, withoutRead),
        managesItself: true,
      };
    };
    const roots = await Promise.all([...groupBy(unit.documents.filter(definesApplications), folderOf)].map(rootOf));
    const { units, skipped } = await Assembly.of(repository, new RepositoryScan(repository), roots, []);
    const readings = roots.map(({ reading }) => reading);
    const holder = {
      ...unit,
      problems: [...unit.problems, ...readings.flatMap(({ problems }) => problems)],
      skipped: [...unit.skipped, ...readings.flatMap((reading) => reading.skipped)],
      unexpandedSets: readings.flatMap(({ unexpandedSets }) => unexpandedSets),
    };
    return { units: [holder, ...units], skipped };
  });
}
