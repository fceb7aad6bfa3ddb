#!/usr/bin/env bash
# Cooks, with the defaults, each of the paper's datasets whose recipe is not here yet.
set -euo pipefail
here=$(dirname "$0")
runs=$(mktemp -d)
trap 'rm -rf "$runs"' EXIT

for name in infection negative-evidence ba-shapes tree-cycles tree-grid ba-2motifs \
    MUTAG Mutagenicity BBBP PROTEINS IMDB-BINARY REDDIT-BINARY COLLAB; do
    [[ -f $here/$name.json ]] && continue
    graphchef cook "$name" -o "$runs/$name"
    cp "$runs/$name/recipe.pdf" "$here/$name.pdf"
    cp "$runs/$name/recipe.json" "$here/$name.json"
done
