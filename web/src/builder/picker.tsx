// The model's metrics and dimensions, to search and to pick from.
import { Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";

import type { Options } from "../api/types";
import { useSession } from "../session";
import { roving } from "../ui/forms";
import { Icon } from "../ui/icon";
import { itemsOf, type Item } from "./items";

/** A model may have thousands, and drawing them all would make each click slow. */
const pageSize = 80;

export function Picker({ options }: { options?: Options }) {
  const { catalog, link } = useSession();
  const [search, setSearch] = useState("");
  const { metrics, dimensions } = useMemo(() => itemsOf(catalog, link.query, options), [catalog, link.query, options]);

  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ name, label, description, synonyms }: Item) =>
    words.every((word) => [name, label, description, synonyms].join(" ").toLowerCase().includes(word));

  return (
    <aside aria-label="The model">
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Find a metric or dimension"
          placeholder="Find a metric or dimension"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </label>
      <List name="Metrics" items={metrics.filter(matches)} />
      <List name="Dimensions" items={dimensions.filter(matches)} />
    </aside>
  );
}

function List({ name, items }: { name: string; items: Item[] }) {
  const { navigate } = useSession();
  const [shown, setShown] = useState(pageSize);
  const [focused, setFocused] = useState<string>();
  const [pointed, setPointed] = useState<{ id: string; top: number }>();
  const visible = items.slice(0, shown);
  const idOf = (item: Item) => `${item.heading ?? ""}/${item.name}`;
  const tabStop = visible.find((item) => idOf(item) === focused) ?? visible[0];
  const point = (item: Item, { currentTarget }: Event) =>
    setPointed({ id: idOf(item), top: (currentTarget as Element).getBoundingClientRect().top });
  const leave = () => setPointed(undefined);
  const pick = (item: Item) => {
    if (item.obstacle) return;
    leave();
    navigate({ query: item.toggled() });
  };

  return (
    <section class={name.toLowerCase()} aria-label={name}>
      <h2>
        {name} <span>{items.length.toLocaleString("en")}</span>
      </h2>
      <div class="scroller" onKeyDown={roving()}>
        {visible.map((item, i) => (
          <Fragment key={idOf(item)}>
            {item.heading && item.heading !== visible[i - 1]?.heading && <h3>{item.heading}</h3>}
            <button
              class="item"
              role="checkbox"
              data-item
              aria-label={item.label}
              aria-description={item.obstacle ?? item.description}
              aria-checked={item.isPicked}
              aria-disabled={Boolean(item.obstacle)}
              tabIndex={item === tabStop ? 0 : -1}
              onFocus={(event) => {
                setFocused(idOf(item));
                point(item, event);
              }}
              onMouseEnter={(event) => point(item, event)}
              onBlur={leave}
              onMouseLeave={leave}
              onClick={() => pick(item)}
            >
              <Icon name="check" />
              <bdi>{item.label}</bdi>
              {pointed?.id === idOf(item) && <About item={item} top={pointed.top} />}
            </button>
          </Fragment>
        ))}
        {items.length === 0 && <p class="muted">Nothing matches.</p>}
        {shown < items.length && (
          <button class="quiet more" data-item tabIndex={-1} onClick={() => setShown(shown * 4)}>
            Show more
          </button>
        )}
      </div>
    </section>
  );
}

function About({ item: { name, description, obstacle }, top }: { item: Item; top: number }) {
  if (!description && !obstacle) return null;
  const place = top < innerHeight - 180 ? { top: `${top}px` } : { bottom: `${Math.max(innerHeight - top - 30, 8)}px` };
  return (
    <span class="about card" role="tooltip" style={place}>
      <code>{name}</code>
      {description && <span>{description}</span>}
      {obstacle && <span class="caution">{obstacle}</span>}
    </span>
  );
}
