"""Ways to read a page as a person would."""


def row(page, label):
    cells = page.locator(f'tr:has(th > span:text-is("{label}"))').first.locator("td")
    return [
        float(cell.split()[0].replace(",", "").rstrip("%")) for cell in cells.all_text_contents()
    ]


def chart(page, section, title=""):
    return page.locator(f'.chart[aria-label^="{section}: {title}"]').first


def trace(box, name):
    return box.evaluate("(box, name) => [...box._fullData.findLast(t => t.name == name).y]", name)


def axis_range(box, axis):
    return box.evaluate("(box, axis) => box._fullLayout[axis + 'axis'].range", axis)


def point_in(box, across, down=0.5):
    """A place in the plotting area, as shares of its width and height."""
    box.scroll_into_view_if_needed()
    area = box.locator(".nsewdrag").bounding_box()
    return area["x"] + across * area["width"], area["y"] + down * area["height"]


def hover(page, box, across):
    page.mouse.move(*point_in(box, across, 0.4))
    page.mouse.move(*point_in(box, across))
    box.locator(".hoverlayer text").first.wait_for(state="attached")
    return " | ".join(box.locator(".hoverlayer text").all_text_contents())
