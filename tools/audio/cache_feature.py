"""Compute a feature for each clip of a split, as datasets-cache/gtzan/<feature>/<genre>/<clip>.npy."""

import argparse

from gcforest.datasets.gtzan import cache_features

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="gtzan", choices=["gtzan"])
    parser.add_argument("--split", required=True, help="a file in splits/, such as genre.trainval")
    parser.add_argument("--feature", required=True, help="mfcc")
    args = parser.parse_args()
    try:
        cache_features(args.split, args.feature)
    except (ImportError, OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")
