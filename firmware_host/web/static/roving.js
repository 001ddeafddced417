// A group that is one stop for the Tab key, and is crossed with the arrow keys.

/** `items()` lists the elements as they are laid out, `columns` to a row. */
export function roving(group, items, columns, first) {
  for (const item of items()) item.tabIndex = item === first ? 0 : -1;
  group.addEventListener("focusin", ({ target }) => {
    if (items().includes(target)) for (const item of items()) item.tabIndex = item === target ? 0 : -1;
  });
  group.addEventListener("keydown", (event) => {
    const at = items().indexOf(event.target);
    const column = at % columns;
    const step = {
      ArrowLeft: column ? -1 : 0,
      ArrowRight: column < columns - 1 ? 1 : 0,
      ArrowUp: -columns,
      ArrowDown: columns,
      Home: -column,
      End: columns - 1 - column,
    }[event.key];
    if (at < 0 || step === undefined || event.altKey) return;
    event.preventDefault();
    items()[at + step]?.focus();
  });
}
