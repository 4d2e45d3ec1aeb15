import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import type { TableOutput } from '../../../api/outputs/output.ts';
import type { SortOrder } from '../../../engine/sql/browse/pages.ts';

type Sort = 'none' | 'ascending' | 'descending';

export function sortOf(order: SortOrder | undefined, column: number): Sort {
  if (order?.column !== column) return 'none';
  return order.descending ? 'descending' : 'ascending';
}

interface HeadingProps extends ComponentProps<'th'> {
  column: TableOutput['columns'][number];
  /** Undefined if the table cannot be sorted by this column. */
  sort: Sort | undefined;
}

export function Heading({ column: { name, type }, sort, ...rest }: HeadingProps): ReactNode {
  const Arrow = sort === 'descending' ? ArrowDown : ArrowUp;
  return (
    <th role="columnheader" title={`${name}: ${type}`} aria-sort={sort} {...rest}>
      <span>
        <b>{name}</b>
        {sort && <Arrow aria-hidden />}
      </span>{' '}
      <small>{type}</small>
    </th>
  );
}
