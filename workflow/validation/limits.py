"""The sizes past which input is refused. Each is checked before the memory is spent; docs/formats.md lists them."""

MEGABYTE = 1_000_000
FILE_BYTES = 256 * MEGABYTE
UNPACKED_BYTES = 512 * MEGABYTE
ARCHIVE_MEMBERS = 50_000
ROWS = 1_000_000
COLUMNS = 1_000
NESTING = 64
CELL_CHARS = 1_000_000
REPLY_BYTES = 16 * MEGABYTE
