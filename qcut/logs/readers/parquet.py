"""Parquet, read a column at a time so that a long log needs little memory."""

from functools import cached_property

import pyarrow as pa
import pyarrow.parquet as pq

from qcut.logs.limits import check_rows
from qcut.logs.options import Options
from qcut.logs.readers.content import File
from qcut.logs.table import SAMPLE_ROWS, Table, is_text, with_distinct_names


def read(file: File, options: Options) -> Table:
    return _Parquet(file)


class _Parquet(Table):
    def __init__(self, file: File) -> None:
        super().__init__(file.name, "Parquet")
        self._file = file
        with file.damage_reported():
            parquet = self._open()
            self._schema = parquet.schema_arrow
            check_rows(file.name, parquet.metadata.num_rows)
        # Folders named `column=value` hold a column that the files leave out.
        folders = (part.partition("=") for part in (file.path.parent.parts if file.path else ()))
        self._partitions = {
            name: value for name, mark, value in folders if mark and name not in self._schema.names
        }

    @cached_property
    def sample(self) -> pa.Table:
        with self._file.damage_reported():
            batches = self._open(buffer_size=1 << 16).iter_batches(SAMPLE_ROWS, use_threads=False)
            first = next(batches, None)
        return self._complete(self._schema.empty_table() if first is None else pa.table(first))

    def rows(self) -> pa.Table:
        with self._file.damage_reported():
            return self._complete(self._open().read())

    def column(self, name: str) -> pa.ChunkedArray:
        if name in self._partitions:
            return _constant(self._partitions[name], self._open().metadata.num_rows)
        if self._schema.names.count(name) != 1:
            return self.rows()[name]
        as_dictionary = [name] if is_text(self._schema.field(name).type) else None
        with self._file.damage_reported():
            return self._open(read_dictionary=as_dictionary).read([name], use_threads=False)[name]

    def _open(self, **options: object) -> pq.ParquetFile:
        # By path, so that the pages that were read do not stay in memory.
        on_disk = self._file.path is not None and self._file.path.is_file()
        source = self._file.path if on_disk else pa.BufferReader(self._file.stored)
        return pq.ParquetFile(source, pre_buffer=False, **options)

    def _complete(self, table: pa.Table) -> pa.Table:
        for name, value in self._partitions.items():
            table = table.append_column(name, _constant(value, len(table)))
        return with_distinct_names(table)


def _constant(value: str, n_rows: int) -> pa.ChunkedArray:
    return pa.chunked_array([pa.repeat(value, n_rows)])
