"""Arithmetic on stretches of time. A span includes its start and excludes its end."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

Span = tuple[int, int]


def merge(spans: Iterable[Span]) -> list[Span]:
    """The spans sorted, with empty ones dropped and those that touch joined."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if end <= start:
            continue
        if merged:
            last_start, last_end = merged[-1]
            if start <= last_end:
                merged[-1] = (last_start, max(end, last_end))
                continue
        merged.append((start, end))
    return merged


def clip(spans: Iterable[Span], start: int, end: int) -> list[Span]:
    """The parts of the spans that lie between `start` and `end`."""
    clipped = []
    for span_start, span_end in spans:
        inside_start = max(span_start, start)
        inside_end = min(span_end, end)
        if inside_start < inside_end:
            clipped.append((inside_start, inside_end))
    return clipped


def subtract(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """The parts of the spans that lie in no hole."""
    cuts = merge(holes)
    cut_ends = [cut_end for _, cut_end in cuts]
    left: list[Span] = []
    for start, end in spans:
        first_that_matters = bisect_right(cut_ends, start)
        for index in range(first_that_matters, len(cuts)):
            cut_start, cut_end = cuts[index]
            if cut_start >= end:
                break
            if cut_start > start:
                left.append((start, cut_start))
            start = cut_end
        if start < end:
            left.append((start, end))
    return left


def length(spans: Iterable[Span]) -> int:
    return sum(end - start for start, end in spans)


def beyond(spans: Sequence[Span], amount: int) -> list[Span]:
    """What is left of sorted spans once their first `amount` milliseconds are used up."""
    for index, (start, end) in enumerate(spans):
        if end - start > amount:
            return [(start + amount, end), *spans[index + 1 :]]
        amount -= end - start
    return []
