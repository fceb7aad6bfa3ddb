"""Word graphs from the parsed tweets of the Twitter corpus of Dong et al. (ACL 2014).

A tweet's words are its nodes, and its dependencies its edges. Only the corpus's test part has parses. Its
training part, which has none, serves as a lexicon, in the way that others use pretrained embeddings.
"""

from __future__ import annotations

import json
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from graphchef.arrays import Array
from graphchef.data.build import build_graphs
from graphchef.data.columns import categorical
from graphchef.data.graphs import Column, Graphs, encode_labels
from graphchef.data.readers.archives import check_zip
from graphchef.data.readers.failures import decoding
from graphchef.errors import GraphChefError

PARSES, UNPARSED = "test_biaffine.json", "train.raw"
POLES = {"negativity": "-1", "positivity": "1"}  # with their labels in the unparsed part
PRIOR = 5  # imagined tweets of average sentiment, which keep a rare word near 0


def has_tweets(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return any(Path(name).name == PARSES for name in archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


def read_tweets(file: Path, *, directed: bool | None) -> Graphs:
    with decoding(file), zipfile.ZipFile(file) as archive:
        check_zip(file, archive)
        members = {Path(name).name: name for name in archive.namelist()}
        tweets = json.loads(archive.read(members[PARSES]))
        lines = (
            archive.read(members[UNPARSED]).decode("utf-8-sig").splitlines() if UNPARSED in members else []
        )
    try:
        words = [str(word) for tweet in tweets for word in tweet["tokens"]]
        sizes = [len(tweet["tokens"]) for tweet in tweets]
        heads, tags = (_per_word(tweets, *each) for each in (("predicted_heads", int), ("tags", object)))
        if ((heads < 0) | (heads > np.repeat(sizes, sizes))).any():
            raise ValueError("a head is no word of its tweet")
        labels, classes = encode_labels([tweet["aspect_sentiment"][0][1] for tweet in tweets])
        is_subject = [
            start <= at < end
            for tweet in tweets
            for start, end in tweet["from_to"][:1]
            for at in range(len(tweet["tokens"]))
        ]
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise GraphChefError(
            f"{PARSES} in {file} is not a list of parsed tweets. Give each its tokens, tags, "
            "predicted_heads, from_to and aspect_sentiment."
        ) from error
    starts, dependents = np.repeat(np.cumsum(sizes) - sizes, sizes), np.flatnonzero(heads)
    lowered = [word.lower() for word in words]
    columns = [
        categorical("tag", tags),
        Column("in the subject", np.array(is_subject, float)),
        *(Column(name, _leaning(lowered, lines, label)) for name, label in POLES.items() if lines),
    ]
    return build_graphs(
        name=file.stem,
        n_nodes=len(words),
        edges=np.array([(starts + heads - 1)[dependents], dependents]),
        directed=bool(directed),
        labels=labels,
        classes=classes,
        node_graph=np.repeat(np.arange(len(sizes)), sizes),
        n_graphs=len(sizes),
        task="graph",
        columns=columns,
        node_ids=np.array(words, object),
    )


def _per_word(tweets: list[dict[str, Any]], key: str, kind: type) -> Array:
    return np.concatenate([np.array(tweet[key], kind).reshape(len(tweet["tokens"])) for tweet in tweets])


def _leaning(words: list[str], lines: list[str], label: str) -> Array:
    """The log of how much likelier than usual the label is, among the unparsed tweets with each word.

    Those take three lines each: the text, with $T$ for its subject; the subject; and the label.
    """
    tweets = [
        (set(text.lower().split()), said.strip() == label)
        for text, said in zip(lines[::3], lines[2::3], strict=False)
    ]
    usual = (sum(has for _, has in tweets) + 1) / (len(tweets) + 2)
    seen = Counter(word for text, _ in tweets for word in text)
    with_label = Counter(word for text, has in tweets if has for word in text)
    return np.log(
        [(with_label[word] + PRIOR * usual) / (seen[word] + PRIOR) / usual for word in words]
    ).round(2)
