"""Fits weights so that a softmax over each example's candidates falls on the right ones."""

from typing import NamedTuple

import numpy as np

STEPS = 400
RATE = 0.05


class Example(NamedTuple):
    signals: np.ndarray
    """A row for each candidate."""
    right: np.ndarray


def example(candidates, right, names):
    rows = [[signals.get(name, 0) for name in names] for signals in candidates]
    return Example(np.array(rows, dtype=np.float32), np.array(right, dtype=np.float32))


def fit(examples, prior, strength):
    """`prior` has a weight by name, and `strength` says how hard the fit is pulled towards it."""
    examples = [one for one in examples if one.right.any()]
    signals, right = (np.concatenate(part) for part in zip(*examples, strict=True))
    sizes = [len(one.right) for one in examples]
    starts = np.cumsum([0, *sizes[:-1]])

    def shares(mass):
        return mass / np.repeat(np.add.reduceat(mass, starts), sizes)

    centre = np.array(list(prior.values()), dtype=np.float32)
    weights, mean, spread = centre.copy(), np.zeros_like(centre), np.zeros_like(centre)
    for step in range(1, STEPS + 1):
        mass = np.exp(signals @ weights)
        slope = (shares(mass) - shares(mass * right)) @ signals + strength * (weights - centre)
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2  # Adam
        weights -= RATE * (mean / (1 - 0.9**step)) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6)
    return {name: round(float(weight), 2) for name, weight in zip(prior, weights, strict=True)}
