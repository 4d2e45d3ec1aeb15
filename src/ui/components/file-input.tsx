import type { ComponentProps, ReactNode } from 'react';

interface FileInputProps extends ComponentProps<'input'> {
  label: string;
  onFiles: (files: File[]) => void;
}

/** Always in the page but out of sight: buttons open it. */
export function FileInput({ label, onFiles, ...rest }: FileInputProps): ReactNode {
  return (
    <input
      type="file"
      className="visually-hidden"
      aria-label={label}
      tabIndex={-1}
      onChange={({ target }) => {
        const files = [...target.files!];
        // Or choosing the same file again would be no change.
        target.value = '';
        if (files.length > 0) onFiles(files);
      }}
      {...rest}
    />
  );
}
