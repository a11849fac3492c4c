import type { ComponentChildren } from "preact";
import { useTitle } from "../router.ts";
import { useViewState } from "../tab-state.ts";

interface HeadingProps {
  title: string;
  /** Shown at the right of the title. */
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function PageHeading({ title, aside, children }: HeadingProps) {
  useTitle(title);
  return (
    <div class="page-heading">
      <div>
        <h1>{title}</h1>
        {children && <p>{children}</p>}
      </div>
      {aside}
    </div>
  );
}

export function Panel({ title, aside, children }: HeadingProps) {
  return (
    <section class="card panel">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Its children are rendered only while it is open, so closed sections load nothing. */
export function Collapsible(props: {
  /** Tells it from the others in its view, so that it stays open or closed through Back and a reload. */
  name: string;
  summary: ComponentChildren;
  isOpen?: boolean;
  class?: string;
  children: ComponentChildren;
}) {
  const [isOpen, setOpen] = useViewState(`open ${props.name}`, props.isOpen ?? false);
  return (
    <details
      class={props.class}
      open={isOpen}
      onToggle={({ currentTarget }) => currentTarget.open !== isOpen && setOpen(currentTarget.open)}
    >
      <summary>{props.summary}</summary>
      {isOpen && props.children}
    </details>
  );
}

/** Scrolls content that may be wider than the screen. */
export function HorizontalScroll({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can scroll only what it can focus
    <section class="sideways" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function Table(props: { label: string; columns: ComponentChildren[]; rows: ComponentChildren[][] }) {
  const { label, columns, rows } = props;
  return (
    <HorizontalScroll label={label}>
      <table>
        <thead>
          <tr>
            {columns.map((name, column) => (
              <th key={column}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {columns.map((_, column) => (
                <td key={column}>{cells[column]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </HorizontalScroll>
  );
}
