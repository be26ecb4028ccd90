"""The host in a real browser: the only module that touches Pyodide."""

import importlib
import json
import signal
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import js
import micropip
import msgspec
import pyodide_js
from pyodide.ffi import JsException, to_js
from pyscript import config, sync
from pyscript.js_modules import in_worker

from app.core.events import read_action
from app.host import OfferedFile, Patch
from app.shell.controller import App
from workflow.runtime.progress import Reporter
from workflow.runtime.timelimit import use_alarm
from workflow.validation import limits

if TYPE_CHECKING:
    from workflow.models.local.embedding import Embedder
    from workflow.models.local.model import Entailer
    from workflow.runtime.transport import Response

# The wheels that each optional module needs.
_PACKAGES = {
    "snowballstemmer": ["snowballstemmer"],
    "chardet": ["chardet"],
    "pypdf": ["pypdf"],
    "openpyxl": ["openpyxl", "et_xmlfile"],
    "markdown_it": ["markdown_it_py", "mdurl"],
    "ruamel": ["ruamel_yaml"],
    "jsonschema": ["jsonschema", "jsonschema_specifications", "referencing", "rpds_py", "attrs"],
}
_UNREACHABLE = (
    "the browser gives no reason. Check that it is running; that it allows this page's origin (CORS; for Ollama, set "
    "OLLAMA_ORIGINS={origin}); that you allowed access to the local network if the browser asked; and that an https "
    "page is not calling another machine over http"
)
_BLOCKED = (
    "it is running, but the browser hides its reply, as it does not allow this page's origin (CORS). Have it answer "
    "OPTIONS and POST with `Access-Control-Allow-Origin: {origin}` and `Access-Control-Allow-Headers: {headers}` (for "
    "Ollama, set OLLAMA_ORIGINS={origin}). Or download the suite and use the command, which needs no CORS"
)


def _as_object(options: Mapping[str, object]) -> Any:
    return to_js(options, dict_converter=js.Object.fromEntries)


async def _is_there(url: str, signal: object) -> bool:
    """A browser gives no reason for a failure, but a request that reads nothing fails only if nobody answers."""
    try:
        await js.fetch(url, _as_object({"method": "HEAD", "mode": "no-cors", "credentials": "omit", "signal": signal}))
    except JsException:
        return False
    return True


def _call(name: str, arguments: object, data: Sequence[bytes] = ()) -> Any:
    return sync.host(name, msgspec.json.encode(arguments).decode(), to_js(list(data)))


async def _request(name: str, arguments: object, data: Sequence[bytes] = ()) -> Any:
    result = (await _call(name, arguments, data)).to_py()
    if "error" in result:
        raise OSError(result["error"])
    return result["value"]


class BrowserHost:
    """The `Host` that asks the bridge."""

    def __init__(self) -> None:
        self._installed: set[str] = set()

    def patch(self, patch: Patch) -> None:
        _call("patch", patch)

    def download(self, name: str, media_type: str, data: bytes) -> None:
        _call("download", {"name": name, "type": media_type}, [data])

    def allow_silence(self, seconds: float) -> None:
        _call("allowSilence", seconds)

    async def read_file(self, file: OfferedFile) -> bytes:
        return bytes(await _request("readFile", file))

    async def fetch(self, path: str) -> bytes:
        return bytes(await _request("fetchOwn", {"path": path}))

    async def keys(self, prefix: str) -> list[str]:
        return list(await _request("keys", {"prefix": prefix}))

    async def read(self, prefix: str) -> dict[str, bytes]:
        return {key: bytes(value) for key, value in await _request("read", {"prefix": prefix})}

    async def write(
        self, put: Mapping[str, bytes], remove: Sequence[str] = (), guard: tuple[str, str] | None = None
    ) -> bool:
        return bool(await _request("write", {"put": list(put), "remove": remove, "guard": guard}, list(put.values())))

    async def install(self, module: str) -> bool:
        if module not in _PACKAGES or module in self._installed:
            return False
        try:
            await micropip.install([config["wheels"][name] for name in _PACKAGES[module]], deps=False)
        except Exception as error:
            raise OSError(f"{module} could not be loaded from this site ({error}). Reload the page") from None
        importlib.invalidate_caches()
        self._installed.add(module)
        return True

    async def post(self, url: str, headers: dict[str, str], body: str, timeout: float) -> "Response":
        from workflow.runtime.transport import BrokenOff, Response, TooLarge, Unanswered, Unreachable

        if "anthropic-version" in headers:
            headers = headers | {"anthropic-dangerous-direct-browser-access": "true"}
        abort = js.AbortController.new()
        options = {
            "method": "POST",
            "headers": headers,
            "body": body,
            "redirect": "manual",
            "credentials": "omit",
            "signal": abort.signal,
        }
        response = None
        try:
            response = await js.fetch(url, _as_object(options))
            names = ("retry-after", "retry-after-ms", "content-type")
            received = {name: response.headers.get(name) for name in names if response.headers.has(name)}
            text = await in_worker.textWithin(response, limits.REPLY_BYTES)
            if not isinstance(text, str):
                raise TooLarge
            return Response(response.status, received, text)
        except JsException:
            if response is not None:
                raise BrokenOff from None
            if await _is_there(url, abort.signal):
                raise Unanswered(_BLOCKED.format(origin=js.location.origin, headers=", ".join(headers))) from None
            raise Unreachable(_UNREACHABLE.format(origin=js.location.origin)) from None
        finally:
            abort.abort()  # Frees the connection when the call was cancelled or timed out.

    async def entailer(self, report: Reporter) -> "Entailer":
        from app.platform.models import PageEntailer

        entailer = PageEntailer(_request, report)
        await entailer.load()
        return entailer

    async def embedder(self, report: Reporter) -> "Embedder":
        from app.platform.models import PageEmbedder

        embedder = PageEmbedder(_request, report)
        await embedder.load()
        return embedder

    async def has_search_model(self) -> bool:
        return bool(await _request("model", {"ask": "has", "which": "search_model"}))

    async def has_model(self) -> bool:
        return bool(await _request("model", {"ask": "has"}))

    async def forget_model(self) -> None:
        await _request("model", {"ask": "forget"})


def _ring_after(seconds: float) -> None:
    pyodide_js.setInterruptBuffer(in_worker.ringAfter(seconds * 1000) if seconds else None)


_app = App(BrowserHost())


async def start(url: str, restarts: int, last_event: int) -> None:
    """Called by the worker once the engine is installed."""
    await in_worker.holdLock(config["lock"])
    use_alarm(signal.SIGINT, _ring_after)
    await _app.start(url, restarts, last_event)


def dispatch(event: str) -> None:
    """Called by the worker with each event, as JSON."""
    # A text field can hold half of a surrogate pair, which is no valid text.
    sent = json.loads(json.dumps(json.loads(event), ensure_ascii=False).encode("utf-8", "replace"))
    _app.dispatch(read_action(sent), sent["number"])
