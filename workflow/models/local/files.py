"""What is known of a pretrained model before it is downloaded."""

from typing import NamedTuple

HUB = "https://huggingface.co"


class ModelFile(NamedTuple):
    """One of a model's files. `folder` is where the hub has it, at a pinned revision."""

    name: str
    size: int
    sha256: str
    folder: str

    def url(self, hub: str = HUB) -> str:
        return f"{hub.rstrip('/')}/{self.folder}/{self.name}"


class LocalModel(NamedTuple):
    """A model that runs on the user's machine."""

    name: str
    revision: str
    files: tuple[ModelFile, ...]
    most_tokens: int
    # What messages call it, and the environment variable that names a folder with its files.
    label: str
    variable: str

    @property
    def page(self) -> str:
        return f"{HUB}/{self.name}"

    @property
    def megabytes(self) -> int:
        return round(sum(file.size for file in self.files) / 1e6)

    @property
    def downloading(self) -> str:
        """The activity that is shown with the progress."""
        return f"Downloading the {self.label} (MB)"
