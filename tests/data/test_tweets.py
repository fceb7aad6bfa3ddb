import json
import zipfile

import pytest

import graphchef

TWEET = {
    "tokens": ["I", "love", "rain"],
    "tags": ["PRP", "VBP", "NN"],
    "predicted_heads": [2, 0, 2],
    "from_to": [[2, 3]],
    "aspect_sentiment": [["rain", "positive"]],
}


def archive(path, tweets):
    with zipfile.ZipFile(path / "tweets.zip", "w") as made:
        made.writestr("t/test_biaffine.json", json.dumps(tweets))
        made.writestr("t/train.raw", "we Love $T$\r\nsun\r\n1\r\n$T$ and rain\r\nfog\r\n-1\r\n")
    return path / "tweets.zip"


def test_words_are_nodes_and_dependencies_are_edges(tmp_path):
    other = TWEET | {"predicted_heads": [0, 1, 1], "aspect_sentiment": [["rain", "negative"]]}
    graphs = graphchef.load(archive(tmp_path, [TWEET, other]), directed=True)
    columns = {column.name: column.values[:3].tolist() for column in graphs.columns}
    assert graphs.y.tolist() == ["positive", "negative"]
    assert graphs.node_ids[graphs.edges.T].tolist() == [
        ["love", "I"],
        ["love", "rain"],
        ["I", "love"],
        ["I", "rain"],
    ]
    assert (columns["in the subject"], columns["positivity"]) == (
        [0, 0, 1],
        [0, 0.15, -0.18],
    )  # logs of 7/6 and 5/6


@pytest.mark.parametrize("heads", [[[0]], [[2, 0, 4], [2, 0, 2]], [[2, 0], [2, 0, 2, 2]]])
def test_a_tweet_without_its_parse_is_refused(heads, tmp_path, refused):
    with refused("not a list of parsed tweets"):
        graphchef.load(archive(tmp_path, [TWEET | {"predicted_heads": each} for each in heads]))


def test_the_published_tweets(real_data):
    graphs = graphchef.load("twitter")
    assert dict(zip(graphs.classes, graphs.class_counts, strict=True)) == {
        "negative": 173,
        "neutral": 346,
        "positive": 173,
    }
    assert round(graphs.n_nodes / 692, 2) == 21.28
