"""The limits on what is read. They lie far above real use, and docs/logs.md lists them."""

from qcut.errors import InputError

LONGEST_ROW = 4 << 20
MOST_COLUMNS = 20_000
MOST_ROWS = 2**31 - 2
MOST_SHEET_CELLS = 10**8
DEEPEST_NESTING = 64
FREE_EXPANSION = 256 << 20
LARGEST_EXPANSION = 300


def check_expansion(name: str, stored: int, expanded: int) -> None:
    """Refuse a small file that unpacks to a huge one."""
    if expanded > max(FREE_EXPANSION, LARGEST_EXPANSION * stored):
        raise InputError(
            f"{name} unpacks to over {FREE_EXPANSION >> 20} MiB and over {LARGEST_EXPANSION} "
            "times its size, which is the limit. If you trust it, store it uncompressed."
        )


def check_rows(name: str, n_rows: int) -> None:
    if n_rows > MOST_ROWS:
        raise InputError(f"{name} has over {MOST_ROWS:,} rows. Count it in parts, with Dask.")


def check_nesting(name: str, depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise InputError(f"{name} is nested deeper than the limit of {DEEPEST_NESTING} levels.")
