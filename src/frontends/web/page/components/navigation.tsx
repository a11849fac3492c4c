import type { ComponentChildren } from "preact";
import { useApi } from "../api.ts";
import { currentUrl, navigate, type UrlQuery, useQuery } from "../router.ts";
import { Empty, Loaded } from "./states.tsx";

export const PAGE_SIZE = 50;

// The search text, filters and page number are kept in the URL, so that a view can be reloaded and shared.

export function Search({ label }: { label: string }) {
  const search = (q: string) => navigate(currentUrl({ q, before: null, offset: null }), { replace: true });
  return (
    <input
      type="search"
      class="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={useQuery().q ?? ""}
      onInput={({ currentTarget }) => search(currentTarget.value)}
    />
  );
}

export function Tabs({ label, links }: { label: string; links: [text: string, href: string, isCurrent: boolean][] }) {
  return (
    <nav class="choices" aria-label={label}>
      {links.map(([text, href, isCurrent]) => (
        <a key={href} href={href} aria-current={isCurrent ? "true" : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}

/** A menu that sets one parameter of the URL. */
export function Filter(props: {
  label: string;
  name: string;
  choices: [value: string, text: string][];
  initial?: string;
}) {
  const { label, name, choices, initial = "" } = props;
  return (
    <select
      aria-label={label}
      value={useQuery()[name] ?? initial}
      onChange={({ currentTarget }) => navigate(currentUrl({ [name]: currentTarget.value }))}
    >
      {choices.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface PagedListProps<Item> {
  path: string;
  query?: UrlQuery;
  /** Shown if the first page has no items. */
  empty: ComponentChildren;
  /** The query parameters of the page that follows this item. */
  after?(last: Item): UrlQuery;
  children(items: Item[]): ComponentChildren;
}

/** Loads one page of a list. It requests one item more than a page holds, to find out whether there is a next page. */
export function PagedList<Item>({ path, query, empty, after, children }: PagedListProps<Item>) {
  const { offset, before } = useQuery();
  const none = offset || before ? <Empty title="There are no more" /> : empty;

  return (
    <Loaded from={useApi<Item[]>(path, { ...query, offset, before, limit: PAGE_SIZE + 1 })}>
      {(items) => {
        const last = items[PAGE_SIZE - 1];
        return (
          <>
            {items.length ? children(items.slice(0, PAGE_SIZE)) : none}
            <Pager items={items} next={last ? after?.(last) : undefined} />
          </>
        );
      }}
    </Loaded>
  );
}

/** `next` holds the query parameters of the next page. By default, that is a higher offset. */
export function Pager({ items, next }: { items: unknown[]; next?: UrlQuery }) {
  const { offset, before } = useQuery();
  const toTop = () => scrollTo(0, 0);
  if (items.length <= PAGE_SIZE && !offset && !before) return null;

  return (
    <nav class="buttons" aria-label="Pages">
      {(offset || before) && (
        <a class="button" href={currentUrl({ offset: null, before: null })} onClick={toTop}>
          First page
        </a>
      )}
      {items.length > PAGE_SIZE && (
        <a class="button" href={currentUrl(next ?? { offset: Number(offset ?? 0) + PAGE_SIZE })} onClick={toTop}>
          Next page
        </a>
      )}
    </nav>
  );
}
