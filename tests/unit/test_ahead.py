from inspect import GEN_CLOSED, getgeneratorstate

import pytest

from gate_bus.postgres.ahead import ahead


def test_items_keep_their_order():
    assert list(ahead(number for number in range(50))) == list(range(50))


def test_an_interrupt_closes_the_stream_behind_it():
    stream = (number for number in range(50))
    ready = ahead(stream)
    next(ready)
    with pytest.raises(KeyboardInterrupt):
        ready.throw(KeyboardInterrupt)
    assert getgeneratorstate(stream) == GEN_CLOSED
