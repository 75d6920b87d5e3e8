import os
import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from firstcheck_index.reading.frame import from_frame
from firstcheck_index.synthetic.market import synthetic_market
from tests.harness import SHARED, Daemon, Redis, write_csv

pytest.register_assert_rewrite("tests.recount")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


def need(found, what):
    """What CI installs may be missing on a laptop, but a test never skips in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def program():
    return lambda name: need(shutil.which(name), name)


@pytest.fixture(scope="session")
def shared():
    need(SHARED.is_dir(), "the real funding data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def market():
    return synthetic_market(events=4000, investors=300, companies=1200, tags=36)


@pytest.fixture(scope="session")
def events(market):
    return from_frame(market)


@pytest.fixture(scope="session")
def deals(market, tmp_path_factory):
    return write_csv(market, tmp_path_factory.mktemp("market") / "deals.csv")


@pytest.fixture(scope="session")
def older_deals(market, tmp_path_factory):
    return write_csv(market.head(3700), tmp_path_factory.mktemp("market") / "older.csv")


@pytest.fixture
def start_redis(tmp_path):
    started = []

    def start(*arguments, **settings):
        started.append(Redis(tmp_path, *arguments, **settings))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def redis(start_redis):
    return start_redis()


@pytest.fixture
def start():
    started = []

    def start(*arguments, **settings):
        started.append(Daemon(*arguments, **settings))
        return started[-1]

    yield start
    for daemon in started:
        daemon.stop()


@pytest.fixture
def scorer(start):
    def scorer(url, *flags):
        daemon = start("serve", "--redis", url, "--port", 0, "--metrics-port", 0, *flags)
        daemon.wait_for("listening")
        return daemon

    return scorer


@pytest.fixture(scope="session")
def server(deals):
    """Both services and HTTP, on the synthetic market."""
    services = ("--service", "scorer", "--service", "evaluation")
    daemon = Daemon("serve", deals, "--port", 0, "--http-port", 0, *services)
    daemon.wait_for("listening")
    yield daemon
    daemon.stop()


@pytest.fixture(scope="session")
def client(server):
    with server.client() as client:
        yield client


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_default_timeout(15_000)
    yield page
    context.close()
    assert not errors
