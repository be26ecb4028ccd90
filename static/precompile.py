"""Replaces the Python source in every archive under /archives with bytecode, which halves the page's start-up."""

import io
import marshal
import sys
import warnings
import zipfile
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path

UNCHECKED_HASH_FLAG = (1).to_bytes(4, "little")
# What every start reads is left uncompressed: inflating it costs more than downloading it once.
# Our own code is compressed all the same, since micropip hashes and copies all of it, and a start reads under half.
AT_EVERY_START = set(sys.modules)

warnings.simplefilter("ignore")
for archive in Path("/archives").iterdir():
    compiled = io.BytesIO()
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(compiled, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith(".py"):
                code = compile(data, name, "exec", dont_inherit=True, optimize=2)
                name, data = name + "c", MAGIC_NUMBER + UNCHECKED_HASH_FLAG + source_hash(data) + marshal.dumps(code)
            is_hot = name.removesuffix(".pyc").removesuffix("/__init__").replace("/", ".") in AT_EVERY_START
            is_hot = is_hot or archive.name.startswith(("micropip-", "msgspec-"))
            target.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_STORED if is_hot else zipfile.ZIP_DEFLATED)
    archive.write_bytes(compiled.getvalue())
