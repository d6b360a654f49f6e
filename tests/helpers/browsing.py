"""What a person does in Chromium."""

from playwright.sync_api import expect
from serving import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)
MARKUP = "<img src=x onerror=alert(1)>"
# Each control in view that reaches beyond the window, is clipped, or lies under something else.
OUT_OF_REACH = """() => [...document.querySelectorAll(document.querySelector("dialog[open]")
    ? "dialog[open] button" : "#menu, :is(header, footer, #naming, .bar) :is(button, label, input[type=text])"
)].filter((control) => {
    if (!control.checkVisibility()) return false;
    const { left, top, right, bottom } = control.getBoundingClientRect();
    const corners = [[left + 5, top + 5], [right - 5, bottom - 5]];
    const covered = corners.some((corner) => !control.contains(document.elementFromPoint(...corner)));
    return control.scrollWidth > control.clientWidth + 1 || (covered && !control.disabled);
}).map((control) => control.outerHTML)"""


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def give_type(tab, name):
    press(tab, "t")
    tab.keyboard.insert_text(name)
    press(tab, "Enter")


def shows(tab, name):
    expect(tab.locator("#name:visible")).to_have_text(name)


def button(tab, name):
    return tab.get_by_role("button", name=name).filter(visible=True).last
