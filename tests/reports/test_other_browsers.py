"""A page draws its charts in Firefox and in WebKit too. The page itself reports what it drew."""

import os
import re
import shutil
import signal
import subprocess
import threading
from pathlib import Path

import pytest

PROBE = """<script>
const timer = setInterval(() => {
  if (!document.body.dataset.drawn) return;
  clearInterval(timer);
  const shown = [...document.querySelectorAll(".chart")].filter(box => !box.closest("details"));
  const drawn = shown.filter(box => box.querySelector(".js-line")?.getBBox().width > 100);
  console.log(`DRAWN ${drawn.length} OF ${shown.length}`);
}, 100);
</script>"""


def firefox(folder):
    (folder / "user.js").write_text('user_pref("devtools.console.stdout.content", true);')
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    return program and [program, "--headless", "--offline", "--no-remote", "--profile", folder]


def webkit(folder):
    program = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
    to_output = "--enable-write-console-messages-to-stdout=true"
    command = ["xvfb-run", "-a", program, to_output]
    return program and shutil.which("xvfb-run") and command


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_the_charts_are_drawn(browser, baccarat, tmp_path):
    if not (command := browser(tmp_path)):
        is_required = browser is firefox and os.environ.get("REQUIRE_BROWSER")
        (pytest.fail if is_required else pytest.skip)(f"{browser.__name__} is not installed")
    baccarat("rebate", 15)
    page = tmp_path / "rebate.html"
    page.write_text(page.read_text(encoding="utf-8") + PROBE, encoding="utf-8")
    with subprocess.Popen(
        [*command, page.as_uri()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"HOME": str(tmp_path)},
        start_new_session=True,
    ) as running:
        deadline = threading.Timer(120, os.killpg, (running.pid, signal.SIGKILL))
        deadline.start()
        reports = (re.search(r"DRAWN (\d+) OF (\d+)", line) for line in running.stdout)
        report = next(filter(None, reports), None)
        deadline.cancel()
        os.killpg(running.pid, signal.SIGKILL)
    assert report and report[1] == report[2] != "0"
