"""Seconds from MNIST's arrays in memory to the end of training, and the test accuracy after it."""

import argparse
import json
import sys
import time
from pathlib import Path

from course_utils.data import mnist
from course_utils.runtime import start

RECIPES = "course best speedrun kerasio kerasio-to-99 one-conv tiny-vgg deep"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", choices=RECIPES.split(), default="course")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    run = start("full", args.seed)
    from benchmarks import mnist_recipes

    train = getattr(mnist_recipes, args.recipe.replace("-", "_"))(run, args.seed)
    images, labels = mnist.load_data()[0]
    began = time.perf_counter()
    model = train(images[..., None], labels)
    seconds = time.perf_counter() - began
    images, labels = mnist.test_set()
    accuracy = (model.predict(images, 500, verbose=0).argmax(axis=1) == labels).mean()
    print(json.dumps({"seconds": round(seconds, 3), "accuracy": float(accuracy)}))


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])
    main()
