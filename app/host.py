"""What the page needs from the browser. Tests supply the same from CPython."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from workflow.runtime.progress import Reporter

if TYPE_CHECKING:
    from workflow.models.local.embedding import Embedder
    from workflow.models.local.model import Entailer
    from workflow.runtime.transport import Response


class OfferedFile(Struct):
    """A file that the user chose. Its bytes are asked for by `id`."""

    id: int
    path: str
    size: int
    written_at: float = 0


class Patch(Struct):
    """What the bridge is to change on the screen."""

    regions: dict[str, str]
    url: str | None
    replace: bool
    focus: str
    view: str
    # The number of the last event that this reflects, and whether more is to come.
    handled: int
    working: bool


class Host(Protocol):
    """The storage methods raise OSError where storage is full or unavailable."""

    def patch(self, patch: Patch) -> None: ...

    def download(self, name: str, media_type: str, data: bytes) -> None: ...

    def allow_silence(self, seconds: float) -> None:
        """Tells the bridge that Python may be busy for so long without having hung."""

    async def read_file(self, file: OfferedFile) -> bytes: ...

    async def fetch(self, path: str) -> bytes:
        """A file of the site itself. Raises OSError if it is not there."""

    async def keys(self, prefix: str) -> list[str]: ...

    async def read(self, prefix: str) -> dict[str, bytes]: ...

    async def write(
        self, put: Mapping[str, bytes], remove: Sequence[str] = (), guard: tuple[str, str] | None = None
    ) -> bool:
        """All or nothing. With a guard, it writes only if that key still holds that text."""

    async def install(self, module: str) -> bool:
        """Installs the package of an optional module from the site; False if it is no such module."""

    async def post(self, url: str, headers: dict[str, str], body: str, timeout: float) -> "Response": ...

    async def entailer(self, report: Reporter) -> "Entailer":
        """The local model, downloaded first if it has to be. Raises InputError, with a hint, if it cannot be had."""

    async def has_model(self) -> bool:
        """Whether the local model's files are here, so that `entailer` would download nothing from the hub."""

    async def embedder(self, report: Reporter) -> "Embedder":
        """As `entailer`, for the search model."""

    async def has_search_model(self) -> bool: ...

    async def forget_model(self) -> None:
        """Removes both models' files, and frees their memory."""
