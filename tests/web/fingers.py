"""A phone, and touches that go through the browser's own gesture handling."""

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def scroll_to(page, y):
    page.evaluate("y => scrollTo(0, y)", y)
    assert page.evaluate("scrollY") == y


def swipe(page, start, end, steps=6):
    session = page.context.new_cdp_session(page)

    def touch(kind, *points):
        touches = [{"x": x, "y": y} for x, y in points]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    touch("touchStart", start)
    for step in range(1, steps + 1):
        touch("touchMove", [a + (b - a) * step / steps for a, b in zip(start, end, strict=True)])
    touch("touchEnd")
    session.detach()
