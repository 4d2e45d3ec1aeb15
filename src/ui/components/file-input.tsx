import type { ComponentProps, ReactNode } from 'react';

interface FileInputProps extends ComponentProps<'input'> {
  label: string;
  onFiles: (files: File[]) => void;
}

/** A hidden file input, which a button opens by clicking it. */
export function FileInput({ label, onFiles, ...rest }: FileInputProps): ReactNode {
  return (
    <input
      type="file"
      className="visually-hidden"
      aria-label={label}
      tabIndex={-1}
      onChange={({ target }) => {
        const files = [...target.files!];
        // Without this, choosing the same file again would fire no change event.
        target.value = '';
        if (files.length > 0) onFiles(files);
      }}
      {...rest}
    />
  );
}
