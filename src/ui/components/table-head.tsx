import type { ReactNode } from 'react';

/** A row of column headings. `children` are further cells at its end. */
export function TableHead({ headings, children }: { headings: string[]; children?: ReactNode }): ReactNode {
  return (
    <thead>
      <tr>
        {headings.map((heading, i) => (
          <th key={i} scope="col">
            {heading}
          </th>
        ))}
        {children}
      </tr>
    </thead>
  );
}
