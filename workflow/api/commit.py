"""The git commit that a run was made at."""

from pathlib import Path

_SECONDS = 5


def commit_at(*folders: Path) -> str | None:
    """That of the first folder which is in a repository with one. None where git is not installed."""
    for folder in folders:
        # Most of the time there is no repository, and looking is quicker than starting git.
        if any((own / ".git").exists() for own in (folder, *folder.parents)) and (commit := _head(folder)):
            return commit
    return None


def _head(folder: Path) -> str:
    import subprocess

    try:
        command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
        return (
            subprocess.run(command, cwd=folder, capture_output=True, timeout=_SECONDS, check=False)
            .stdout.decode()
            .strip()
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
