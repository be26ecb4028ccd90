import argparse
import json
import threading
import webbrowser
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http.server import ThreadingHTTPServer

from workflow.cli.arguments import between
from workflow.cli.console import say, warn
from workflow.models.local.download import already_here
from workflow.models.local.embedding import EMBEDDING
from workflow.models.local.model import ENTAILMENT
from workflow.site.build import MARKER, site_files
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
    serve(bind(site_files(), options.port), "", options.no_open)


def bind(
    files: dict[str, bytes], port: int, private: Mapping[str, Callable[[], bytes]] | None = None
) -> ThreadingHTTPServer:
    """Raises `InputError` if the port is taken."""
    site = json.loads(files[MARKER])
    model_files = {}
    for key, model in (("model", ENTAILMENT), ("search_model", EMBEDDING)):
        for described, file in zip(site[key]["files"], model.files, strict=True):
            described["served"] = f"{key}/{file.name}"  # The page tries this before the hub.
            model_files[described["served"]] = partial(already_here, model, file)
    try:
        return make_server(files | {MARKER: json.dumps(site).encode()}, port, {**model_files, **(private or {})})
    except OSError as error:
        raise refuse(
            "", f"Port {port} cannot be used ({error.strerror}). Choose another with --port, or --port 0."
        ) from None


def serve(server: ThreadingHTTPServer, fragment: str, is_quiet: bool) -> None:
    """Until Ctrl-C."""
    url = f"http://127.0.0.1:{server.server_port}/{fragment}"
    say(url)
    warn("The workbench is running. Press Ctrl-C to stop.")
    if not is_quiet:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
