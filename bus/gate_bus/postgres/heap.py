"""Keeps the memory of one page of rows for the next.

glibc gives freed memory back to the system, and faulting it in again for each page takes longer than copying
the page does. After a process has freed one large block, glibc keeps up to twice that size: see
M_MMAP_THRESHOLD in mallopt(3). With another allocator these functions change nothing.
"""

from gate_bus.postgres.connection import Connection

BLOCK_KIB = 12 * 1024  # a page of 2 MiB is in about eight places at once


def keep_here() -> None:
    bytes(BLOCK_KIB * 1024)


def keep_in_server(connection: Connection) -> None:
    connection.execute("SELECT octet_length(repeat(repeat(' ', 1024), %s))", [BLOCK_KIB])
