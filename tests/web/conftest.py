import shutil

import pytest
from playwright.sync_api import sync_playwright
from serving import PATIENCE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens tabs, none of which may have a script error or ask anything of another host."""
    contexts, faults = {}, []

    def visit(server, path="/", touch=False):
        if touch not in contexts:
            size = {"width": 768, "height": 1024} if touch else {"width": 1280, "height": 800}
            context = contexts[touch] = browser.new_context(viewport=size, has_touch=touch, is_mobile=touch)
            context.set_default_timeout(PATIENCE * 1000)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        tab = contexts[touch].new_page()
        tab.goto(server.address + path)
        return tab

    yield visit
    for context in contexts.values():
        context.close()
    assert not faults
