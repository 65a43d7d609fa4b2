"""Walks the dashboard at random, by keys, clicks and resizes. One seed always takes the same steps."""

from random import Random

from textual import events
from textual.geometry import Size

from harbour_tui.ui.widgets.canvas import Canvas

WIDTHS = (1, 2, 3, 5, 8, 12, 20, 30, 45, 60, 80, 99, 100, 119, 120, 160, 400)
HEIGHTS = (1, 2, 3, 4, 5, 6, 8, 12, 24, 35, 36, 48, 120)
_LEAVING = {*"123456789cvq", "escape", "ctrl+c", "ctrl+q", "ctrl+p", "question_mark"}
_TYPED = (*"ae1.=", "界", "enter", "enter", "backspace")


async def resize(operator, width, height):
    size = Size(width, height)
    operator.app._driver._size = size
    operator.app.post_message(events.Resize(size, size))
    await operator.settle()
    operator.app._check_resize()  # which Textual would leave to a timer
    await operator.settle()
    assert operator.app.screen.size == size


def draw_at(app, sizes):
    """A box can be drawn at a new size before its pane has heard of it, so what it holds must suit any."""
    for canvas in app.screen.query(Canvas):
        if all(node.display for node in canvas.ancestors_with_self):
            for width, height in sizes:
                canvas.wanted_height(width)
                canvas.draw(width, height)


async def wander(operator, seed, steps, may_leave=False):
    app, random, taken = operator.app, Random(seed), []

    def any_size():
        if random.random() < 0.5:
            return random.choice(WIDTHS), random.choice(HEIGHTS)
        return random.randint(1, 180), random.randint(1, 50)

    try:
        for _ in range(steps):
            chance = random.random()
            if chance < 0.3:
                taken.append(size := any_size())
                await resize(operator, *size)
            elif chance < 0.4:
                spot, times = (
                    (random.randrange(app.size.width), random.randrange(app.size.height)),
                    random.randint(1, 2),
                )
                taken.append(("click", spot, times))
                await operator.pilot.click(offset=spot, times=times)
            else:
                barred = {"q", "ctrl+c", "ctrl+q"} if may_leave else _LEAVING
                keys = [key for key in sorted(app.screen.active_bindings) if key not in barred]
                taken.append(burst := random.choices([*keys, *_TYPED], k=random.randint(1, 3)))
                for key in burst:
                    app.post_message(events.Key(key, key if len(key) == 1 else None))
            await operator.settle()
            assert len(operator.sees.splitlines()) == app.size.height
            assert not app.faults
            draw_at(app, [any_size() for _ in range(4)])
    except Exception as error:
        error.add_note(f"Seed {seed!r}, on {app.pane.id}, after {taken}")
        raise
