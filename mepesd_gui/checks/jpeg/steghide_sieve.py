"""Test all of Steghide's 2**32 seeds against its magic number, a row of seeds at a time.

A row is the ROW seeds that share their low bits. The generator is linear, so at any one draw their states share
their low bits too, and their top bits take every value once. Sorted by those top bits, the samples that a row draws
are evenly spaced, so they can be tabled as one string of bits; each row reads such a string, rotated.

The tables ignore the shuffle's memory, which matters when a place is drawn twice. So the sieve forgives a few wrong
bits, more in a small file, and the few seeds that pass it are then read exactly.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mepesd_gui.checks.jpeg.steghide_stream import MAGIC, MAGIC_BITS, MULTIPLIER, SEEDS, Stream
from mepesd_gui.execution.device_link import on_idle_device
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import intrinsic, njit

TOP_BITS = 9  # a row's string fills one cache line; measured against 8, 10 and 11
LOW_BITS = 32 - TOP_BITS
ROW = 1 << TOP_BITS
ROWS = SEEDS // ROW  # a seed's row is its remainder by this
WORDS = ROW // 64  # column c of a row is bit c // WORDS of word c % WORDS

_BATCHES = 512, 32768  # the least and most rows sieved together: enough to use each cached string a few times
_PART = ROWS // 64  # rows between chances to stop
_PASS_SHARE = 2.0**-11  # of seeds: below this, another bit in the sieve costs more than the exact reading it saves
_MOST_PASSED = 1 / 64  # of seeds, in the tiniest files
_MOST_SENT = 2.0**-9  # of seeds, from the device: 64 MB
_MISS = 1e-3  # the accepted chance of losing the true seed


class Tables(NamedTuple):
    """All that the sieve reads of one file."""

    strings: Array
    carries: Array
    jumps: Array
    samples: int
    expected: Array
    forgiven: int


def _passing(symbols: int, forgiven: int) -> float:
    return sum(math.comb(symbols, wrong) for wrong in range(forgiven + 1)) / 2**symbols


def _plan(stream: Stream) -> tuple[int, int]:
    """How many symbols to sieve by, and how many of them may be wrong."""
    known, chosen = -(-MAGIC_BITS // stream.width), (0, 0)
    for forgiven in range(known):
        symbols = next((count for count in range(known) if _passing(count, forgiven) <= _PASS_SHARE), known)
        if _passing(symbols, forgiven) > _MOST_PASSED:
            break
        chosen = symbols, forgiven
        expected_wrong = math.comb(symbols * stream.group, 2) / len(stream.samples) / 2  # half of the repeats
        if expected_wrong ** (forgiven + 1) / math.factorial(forgiven + 1) <= _MISS:
            break
    return chosen


def _jumps(draws: int) -> Array:
    """For each draw: a and c, where its state is a * seed + c; and the inverse of a, modulo ROW."""
    a, c, jumps = 1, 0, []
    for _ in range(draws):
        a, c = a * MULTIPLIER % SEEDS, (c * MULTIPLIER + 1) % SEEDS
        jumps.append((a, c, pow(a, -1, ROW)))
    return np.array(jumps, np.int64)


def _aligned(*shape: int) -> Array:
    """Zero words that start on a cache line."""
    words = np.zeros(math.prod(shape) + 8, np.uint64)
    return words[-words.ctypes.data % 64 // 8 :][: math.prod(shape)].reshape(shape)


@njit(cache=True, nogil=True)
def _fill_tables(strings: Array, carries: Array, samples: Array, jumps: Array) -> None:
    """Draw j takes sample j + (r + top * (n - j)) // ROW, where r < n - j depends on the state's low bits alone.

    That sample's lowest bit is in strings[j, r // ROW], or in the next string where carries[j, r % ROW] is set.
    """
    height = strings.shape[1]
    words = np.empty(height, np.uint64)
    for draw in range(len(jumps)):
        for word in range(WORDS):
            words[:] = 0
            for bit in range(64):
                top = (word + WORDS * bit) * jumps[draw, 0] % ROW
                start, remainder = divmod(top * (len(samples) - draw), ROW)
                run = samples[draw + start : draw + start + height]
                for index in range(len(run)):
                    words[index] |= np.uint64(run[index] & 1) << np.uint64(bit)
                if remainder:
                    carries[draw, ROW - remainder, word] |= np.uint64(1) << np.uint64(bit)
            strings[draw, :, word] = words
        for index in range(1, ROW):
            for word in range(WORDS):
                carries[draw, index, word] |= carries[draw, index - 1, word]


@intrinsic
def _add_string(typing: Any, sums: Any, at: Any, strings: Any, first: Any, carries: Any, carry: Any, by: Any) -> Any:
    """sums[at:] ^= the string at `first`, or the next where carries[carry:] says so, each word rotated right `by`.

    One row is written as one LLVM vector, which suits any processor. numba leaves so short a loop unvectorised.
    """
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        word = ir.IntType(64)
        row = ir.VectorType(word, WORDS)

        def address(argument: int, ahead: int = 0) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, values[argument])
            return builder.bitcast(
                builder.gep(array.data, [builder.add(values[argument + 1], word(ahead))]), row.as_pointer()
            )

        def spread(value: Any) -> Any:
            first_lane = builder.insert_element(row(None), builder.and_(value, word(63)), word(0))
            return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(ir.IntType(32), WORDS)(None))

        total, this, following, carried = (
            builder.load(address(*place), align=8) for place in ((0,), (2,), (2, WORDS), (4,))
        )
        drawn = builder.xor(this, builder.and_(builder.xor(this, following), carried))
        right, left = spread(values[6]), spread(builder.neg(values[6]))
        rotated = builder.or_(builder.lshr(drawn, right), builder.shl(drawn, left))
        builder.store(builder.xor(total, rotated), address(0), align=8)

    return types.void(sums, at, strings, first, carries, carry, by), generate


@njit(cache=True, nogil=True)
def _add_draw(sums: Array, strings: Array, carries: Array, jump: Array, choices: int, first_row: int) -> None:
    """Each row has two strings' room in `sums`, so that a rotation by whole words is only an offset."""
    a, c, inverse = jump
    for row in range(len(sums) // (2 * WORDS)):
        state = a * (first_row + row) + c
        r = (state & (ROWS - 1)) * choices >> LOW_BITS
        turn = (state >> LOW_BITS) * inverse & (ROW - 1)
        at = (2 * row + 1) * WORDS - (turn & (WORDS - 1))
        _add_string(sums, at, strings, (r >> TOP_BITS) * WORDS, carries, (r & (ROW - 1)) * WORDS, turn // WORDS)


@njit(cache=True, nogil=True)
def _count_wrong(sums: Array, expected: int, wrong: Array, more_than: Array) -> None:
    """more_than[k] marks the seeds that have had more than k wrong bits."""
    wrong[:] = np.uint64(-expected)
    never, always = np.zeros(WORDS, np.int64), np.full(WORDS, -1, np.int64)
    for row in range(len(wrong) // WORDS):
        _add_string(wrong, row * WORDS, sums, 2 * row * WORDS, never, 0, 1)  # the words that wrapped round
        _add_string(wrong, row * WORDS, sums, 2 * row * WORDS, always, 0, 0)
    for count in range(len(more_than) - 1, 0, -1):
        for index in range(len(wrong)):
            more_than[count, index] |= more_than[count - 1, index] & wrong[index]
    for index in range(len(wrong)):
        more_than[0, index] |= wrong[index]


@njit(cache=True, nogil=True)
def _sieve(
    strings: Array, carries: Array, jumps: Array, count: int, expected: Array, forgiven: int, start: int, stop: int
) -> Array:
    """The seeds of these rows whose symbols' lowest bits are nearly the expected ones."""
    group, batch = len(jumps) // len(expected), min(max(4 * strings.shape[1], _BATCHES[0]), _BATCHES[1], stop - start)
    sums, wrong = np.empty(2 * batch * WORDS, np.uint64), np.empty(batch * WORDS, np.uint64)
    more_than = np.empty((forgiven + 1, batch * WORDS), np.uint64)
    passed = []
    for first_row in range(start, stop, batch):
        more_than[:] = 0
        for symbol in range(len(expected)):
            sums[:] = 0
            for draw in range(symbol * group, (symbol + 1) * group):
                _add_draw(sums, strings[draw], carries[draw], jumps[draw], count - draw, first_row)
            _count_wrong(sums, expected[symbol], wrong, more_than)
        for index in range(min(batch, stop - first_row) * WORDS):
            alive = ~more_than[forgiven, index]
            while alive:
                lowest = alive & (~alive + np.uint64(1))
                alive ^= lowest
                column = index % WORDS + WORDS * int(np.log2(lowest) + 0.5)
                passed.append(column * ROWS + first_row + index // WORDS)
    return np.array(passed, np.int64)


def tables_for(stream: Stream) -> Tables:
    symbols, forgiven = _plan(stream)
    expected = (MAGIC >> np.arange(symbols) * stream.width) & 1
    jumps = _jumps(symbols * stream.group)
    strings = _aligned(len(jumps), len(stream.samples) // ROW + 2, WORDS)
    carries = _aligned(len(jumps), ROW, WORDS)
    _fill_tables(strings, carries, stream.samples, jumps)
    return Tables(strings, carries, jumps, len(stream.samples), expected, forgiven)


def sieve_on_cpu(tables: Tables, rows: range) -> Iterator[Array]:
    return (_sieve(*tables, start, min(start + _PART, rows.stop)) for start in rows[::_PART])


def _sieve_on_device(device: str, tables: Tables, rows: range) -> Array:
    from mepesd_gui.checks.jpeg.steghide_on_device import sieve  # only that process loads torch

    return sieve(device, tables, rows)


def magic_seeds(stream: Stream, rows: range = range(ROWS)) -> Iterator[int]:
    """The seeds that spell the magic number. In any file, about 128 do by chance."""
    tables = tables_for(stream)
    # So many seeds pass in the tiniest files that reading them exactly takes the time, and they would fill the pipe.
    selective = _passing(len(tables.expected), tables.forgiven) <= _MOST_SENT
    passed = on_idle_device(_sieve_on_device, tables, rows) if selective else None
    for seeds in sieve_on_cpu(tables, rows) if passed is None else [passed]:
        yield from seeds[stream.spell_magic(seeds)].tolist()
