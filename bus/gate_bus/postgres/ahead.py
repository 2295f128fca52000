"""Work on the next page while the caller waits for Postgres with this one, or the other way round."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Generator[Item, None, None]) -> Generator[Item, None, None]:
    """The same items, each fetched by a thread one turn early. None of them may be None."""
    # A stream that is left open holds its connection's lock, and a rollback would wait for it for ever.
    with closing(items), ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
