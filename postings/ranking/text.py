"""Turns English and Chinese text into words, terms (stemmed words) and character n-grams."""

import re
import unicodedata

import Stemmer

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
HAN_RUN = re.compile(f"[{HAN}]+")
# Keeps C++ and C# apart from C.
SPACED_WORD = re.compile(rf"[^\W_{HAN}]+(?:\+\+|#)?")
WIDE_PUNCTUATION = re.compile("[，：；（）！？]")
LONGEST_TEXT = 10_000
LONGEST_WORD = 40

# Grammar, and the padding of wishes and course names. "It" is missing because IT is a subject.
STOP_WORDS = frozenset(
    """
    a about after all also am an and any are as at be been being both but by can could do does e
    each eg etc for from g had has have he her his how i if ii iii in into is its iv ll m may me
    more most must my no not of on or other our out over s she should so some such t than that the
    their them then there these they this those through to under up us ve very was we well were
    what when where which while who will with within would you your
    hope interested job jobs like looking love prefer want wish
    basic basics elementary fundamentals intermediate introduction introductory principles
    一个 一些 一份 为了 什么 他们 以上 以及 但是 其他 具有 具备 可以 各种 对于 并且 我们 我想 或者
    所有 相关 类似 能够 自己 这个 这些 进行 通过 那些
    从事 喜欢 岗位 工作 希望 想要 方面 最好 职位
    入门 初级 原理 基础 导论 概论 高等
    """.split()  # noqa: SIM905
)


def normalise(text: str) -> str:
    # Without these marks most Chinese is in normal form already, which is quick to find.
    text = WIDE_PUNCTUATION.sub(" ", text[:LONGEST_TEXT])
    return unicodedata.normalize("NFKC", text).lower()


def words_of(text: str) -> list[str]:
    """In no order. A Chinese compound comes with its parts, as 数据分析 with 数据 and 分析."""
    text = normalise(text)
    words = SPACED_WORD.findall(text)
    if not text.isascii() and (runs := HAN_RUN.findall(text)):
        import rjieba  # Its dictionary is large, and English needs none of it.

        words += rjieba.cut_for_search(" ".join(runs))
    return words


def shortest_words(text: str) -> list[str]:
    """Without compounds or overlaps: 应用 and 化学 for 应用化学, but only 统计 for 统计学."""
    rest, found = normalise(text), []
    for word in sorted(words_of(text), key=len):
        if not HAN_RUN.match(word):
            found.append(word)
        elif word in rest:
            found.append(word)
            rest = rest.replace(word, " ")
    return found


def terms_of(words: list[str]) -> list[str]:
    """The term of each word, or "" for a word that says nothing."""
    # A stemmer is not thread-safe, and costs next to nothing to make.
    stems = Stemmer.Stemmer("english", 0).stemWords(words)
    return [
        # Snowball keeps "finance" from "financial", and "biology" from "biological", by an i.
        (stem.removesuffix("i") if len(stem) > 5 else stem) if _says_something(word) else ""
        for word, stem in zip(words, stems, strict=True)
    ]


def _says_something(word: str) -> bool:
    if len(word) == 1:
        return word.isalpha() and word not in STOP_WORDS and not HAN_RUN.match(word)
    return len(word) <= LONGEST_WORD and word not in STOP_WORDS and not word.isdigit()


def runs_of(text: str) -> list[str]:
    """Spaced words, and whole stretches of Chinese, whose n-grams need no segmenting."""
    text = normalise(text)
    return [*filter(_says_something, SPACED_WORD.findall(text)), *HAN_RUN.findall(text)]


def grams_of(run: str) -> list[str]:
    """Triples of letters, or Chinese characters alone and in pairs. Spaces mark the ends."""
    padded = f" {run} "
    size, singles = (2, list(run)) if HAN_RUN.match(run) else (3, [])
    return singles + [padded[start : start + size] for start in range(len(padded) - size + 1)]
