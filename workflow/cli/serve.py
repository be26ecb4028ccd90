import argparse
import threading
import webbrowser
from contextlib import suppress

from workflow.cli.arguments import between
from workflow.cli.console import say, warn
from workflow.site.build import site_files
from workflow.site.server import make_server
from workflow.validation.errors import refuse

# Browser storage belongs to one port, so frozen runs are found again only if the port stays the same.
DEFAULT_PORT = 8765


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        metavar="N",
        type=between(int, 0, 65535),
        default=DEFAULT_PORT,
        help="0 picks a free one (default: %(default)s)",
    )
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")


def execute(options: argparse.Namespace) -> None:
    files = site_files()
    try:
        server = make_server(files, options.port)
    except OSError as error:
        raise refuse(
            "", f"Port {options.port} cannot be used ({error.strerror}). Choose another with --port, or --port 0."
        ) from None
    url = f"http://127.0.0.1:{server.server_port}/"
    say(url)
    warn("The workbench is running. Press Ctrl-C to stop.")
    if not options.no_open:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
