"""Time the job ranker on synthetic postings: `python -m benchmarks.job_scale [--postings N]`.

The texts are nonsense with the statistics of job advertisements: a long-tailed vocabulary,
occupations with words of their own, and a few words for rank that many titles share.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
import rjieba

from postings.ranking import Ranker
from postings.ranking.profile import Interest, Profile

OCCUPATIONS = 1_000
DESCRIPTION_WORDS = 250
SYLLABLES = [a + b + c for a in "bcdfglmnprstv" for b in "aeiou" for c in ("", "n", "r", "t")]


def long_tail(random: np.random.Generator, limit: int, shape: Any) -> np.ndarray:
    """Ranks below the limit, by Zipf's law."""
    return (3 * ((limit + 3) / 3) ** random.random(shape)).astype(int) - 3


def vocabulary(language: str, random: np.random.Generator) -> np.ndarray:
    if language == "en":
        picks = long_tail(random, len(SYLLABLES), (400_000, 4)).tolist()
        words = ["".join(SYLLABLES[i] for i in row[: 2 + n % 3]) for n, row in enumerate(picks)]
    else:
        # Real words, so that the segmenter has its usual work, then a tail of made-up names.
        rows, cells = range(0xB0, 0xD7), range(0xA1, 0xFF)
        common = [bytes([row, cell]).decode("gb2312") for row in rows for cell in cells]
        words = [a + b for a in common for b in common if rjieba.has_word(a + b)]
        random.shuffle(words)
        words += map("".join, random.choice(common, (100_000, 3)))
    return np.array(list(dict.fromkeys(words)), object)


class Market:
    def __init__(self, language: str) -> None:
        self.random = np.random.default_rng(0)
        self.words = vocabulary(language, self.random)
        self.jargon = self.random.integers(100, 20_000, (OCCUPATIONS, 200))
        self.space, self.stop = (" ", ". ") if language == "en" else ("", "，")

    def title(self, occupation: int) -> str:
        own = self.jargon[occupation, long_tail(self.random, 30, self.random.integers(1, 3))]
        ranks = long_tail(self.random, 100, self.random.integers(1, 3))
        return self.space.join(self.words[[*own, *ranks]])

    def description(self, occupation: int) -> str:
        picks = long_tail(self.random, len(self.words), DESCRIPTION_WORDS)
        picks[::4] = self.jargon[occupation, long_tail(self.random, 200, len(picks[::4]))]
        return self.stop.join(map(self.space.join, self.words[picks].reshape(-1, 10).tolist()))

    def postings(self, count: int) -> pd.DataFrame:
        """Half have a category."""
        jobs = long_tail(self.random, OCCUPATIONS, count)
        return pd.DataFrame(
            {
                "title": [self.title(job) for job in jobs],
                "description": [self.description(job) for job in jobs],
                "category": [f"c{job % 30}" if row % 2 else "" for row, job in enumerate(jobs)],
            }
        )

    def interests(self, count: int) -> list[str]:
        return [self.title(job) for job in long_tail(self.random, OCCUPATIONS, count)]

    def profile(self, postings: int) -> Profile:
        """10 to 30 interests, and up to 5 saves and 5 dismissals."""
        texts = self.interests(int(self.random.integers(10, 31)))
        liked, disliked = (
            self.random.integers(postings, size=self.random.integers(6)).tolist() for _ in range(2)
        )
        return Profile([Interest(text) for text in texts], liked, disliked)


def _timed(clock: Callable[[], float], action: Callable[[], Any]) -> tuple[Any, float]:
    started = clock()
    return action(), clock() - started


def measure(language: str, count: int, processor_time: bool) -> dict[str, float]:
    timed = partial(_timed, time.process_time if processor_time else time.perf_counter)
    market = Market(language)
    frame = market.postings(count)
    ranker, fitting = timed(partial(Ranker().fit, frame))
    stored, dumping = timed(ranker.dump)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    ranker, loading = timed(partial(Ranker.load, stored))
    boost = (market.random.random(count) > 0.1).astype(float)
    profiles = [market.profile(count) for _ in range(200)]
    searches = [Profile([Interest(text)]) for text in market.interests(200)]
    waits, searching = (
        [1000 * timed(partial(ranker.recommend, each, 20, boost))[1] for each in asked]
        for asked in (profiles, searches)
    )
    return {
        "distinct titles": frame["title"].nunique(),
        "distinct terms": len(ranker._index.terms),
        "characters in a description": frame["description"].str.len().mean(),
        "fit, s": fitting,
        "peak with the frame, MB": peak,
        "dump, s": dumping,
        "stored, MB": len(stored) / 2**20,
        "load, s": loading,
        "top 20, median ms": float(np.median(waits)),
        "top 20, p95 ms": float(np.percentile(waits, 95)),
        "search, p95 ms": float(np.percentile(searching, 95)),
        "affinity of 5,000 texts, s": timed(partial(ranker.affinity, market.interests(5000), 0))[1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postings", type=int, default=100_000)
    parser.add_argument("--processor-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    count = options.postings
    run = partial(measure, count=count, processor_time=options.processor_time)
    # A process for each language, so that each has its own peak.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        figures = {each: pool.submit(run, each).result() for each in ("en", "zh")}
    print(f"{count:,} synthetic postings\n{pd.DataFrame(figures).round(2)}")


if __name__ == "__main__":
    main()
