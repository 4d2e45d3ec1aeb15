import { useEffect, useState, type ReactNode } from 'react';
import { useStore, useStoreSelector } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { checkOnDisk, diskProblems, isInPlace, type DiskProblem } from '../persistence/disk-files.ts';
import { readHandle } from '../persistence/file-database.ts';
import { mentionsFile, userFiles, withFolders, type ListedFile } from '../persistence/user-files.ts';
import { useNotebook, useWorkspace } from '../workspace/workspace.ts';
import { readAgain, reconnect } from './disk-actions.ts';

export const PROBLEM_LABELS: Record<DiskProblem, string> = {
  'needs-permission': 'Needs your permission again',
  detached: 'Needs to be dropped again',
  changed: 'Has changed on your disk',
  gone: 'Is no longer where it was',
};

interface RemedyProps {
  file: ListedFile;
  problem: DiskProblem;
  onChooseFiles: () => void;
}

/** The button that makes a file readable again. A folder without a handle has none, since it can only be dropped. */
export function Remedy({ file, problem, onChooseFiles }: RemedyProps): ReactNode {
  const workspace = useWorkspace();
  const [hasHandle, setHasHandle] = useState<boolean>();
  useEffect(
    () =>
      void readHandle(file.name).then(
        (handle) => setHasHandle(handle !== undefined),
        () => setHasHandle(false),
      ),
    [file],
  );
  const button = (verb: string, onClick: () => unknown): ReactNode => (
    <Button aria-label={`${verb}: ${file.name}`} onClick={onClick}>
      {verb}
    </Button>
  );
  if (hasHandle === undefined) return null;
  if (problem === 'needs-permission') return button('Reconnect', () => reconnect(workspace, file));
  // A folder that was written again has lost its old parts.
  if (hasHandle && (problem === 'changed' || file.isFolder))
    return button('Read it as it is now', () => readAgain(workspace, file));
  return !file.files[0].name.includes('/') && button('Choose it again', onChooseFiles);
}

const MAX_NOTICES = 3;

/** Checks the files that are read in place whenever the list is refreshed, and tells of those that the notebook lacks. */
export default function DiskNotices({ onChooseFiles }: { onChooseFiles: () => void }): ReactNode {
  const { runner } = useWorkspace();
  const files = useStore(userFiles);
  const problems = useStore(diskProblems);
  const listed = withFolders(files.filter(isInPlace));
  useEffect(() => {
    for (const { name, files: parts } of withFolders(files.filter(isInPlace))) {
      const before = diskProblems.get().get(name);
      // One part shows whether a folder can be reached. A cell that reads it checks them all.
      void checkOnDisk(name, before ? parts : parts.slice(0, 1)).then(
        (problem) => problem === 'changed' && before !== problem && runner.fileChanged(name),
        () => {},
      );
    }
  }, [files, runner]);
  const unreadable = listed.filter(({ name }) => problems.has(name));
  const mentioned = useStoreSelector(useNotebook().cells, (cells) =>
    JSON.stringify(unreadable.map(({ name }) => cells.some(({ source }) => mentionsFile(source, name)))),
  );
  const isMentioned = JSON.parse(mentioned) as boolean[];
  return unreadable
    .filter((_, i) => isMentioned[i])
    .slice(0, MAX_NOTICES)
    .map((file) => {
      const problem = problems.get(file.name)!;
      return (
        <Callout
          key={file.name}
          tone="warning"
          actions={<Remedy file={file} problem={problem} onChooseFiles={onChooseFiles} />}
        >
          <strong>
            {file.name} {PROBLEM_LABELS[problem].toLowerCase()}.
          </strong>{' '}
          It is read in place, with no copy in this browser.
        </Callout>
      );
    });
}
