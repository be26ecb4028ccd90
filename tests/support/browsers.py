"""Finds the browsers for the tests, or installs them. A missing browser is a failure, never a skip."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome", "chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
APT_PACKAGES = {"chromium": "chromium", "firefox": "firefox-esr"}
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def on_machine(name):
    return os.environ.get(f"STAGECHECK_{name.upper()}") or next(filter(None, map(shutil.which, PROGRAMS[name])), None)


def launch_chromium(playwright, *flags):
    return playwright.chromium.launch(executable_path=on_machine("chromium"), args=[*CHROMIUM_FLAGS, *flags])


def _succeeds(*command, seconds=600):
    try:
        return subprocess.run(command, timeout=seconds, capture_output=True, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def ensure(name):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if on_machine(name) or Path(getattr(playwright, name).executable_path).exists():
            return
    print(f"Installing {name} for the browser tests…", flush=True)
    if _succeeds(sys.executable, "-m", "playwright", "install", name, seconds=300):
        return
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    if not (is_root and _succeeds("apt-get", "update") and _succeeds("apt-get", "install", "-y", APT_PACKAGES[name])):
        sys.exit(f"The browser tests need {name}. Put it on PATH, or set STAGECHECK_{name.upper()} to its path.")


if __name__ == "__main__":
    for browser in PROGRAMS:
        ensure(browser)
