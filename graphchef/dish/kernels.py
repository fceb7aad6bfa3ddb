"""The inner loops of a training step on the CPU. Hidden values and logits are channels x rows."""

from __future__ import annotations

import numpy as np

from graphchef.arrays import Array
from graphchef.compiled import vectorised

EPSILON = 1e-5  # added to a variance
BETAS, ADAM_EPSILON = (0.9, 0.999), 1e-8


@vectorised
def count(starts: Array, colours: Array, times: Array, states: Array, counts: Array) -> None:
    """Add to each row of `counts` the states of the colours in that row of a sparse matrix."""
    for row in range(len(starts) - 1):
        for link in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            counts[row, np.uint32(states[np.uint32(colours[link])])] += times[link]


@vectorised
def pass_back(starts: Array, colours: Array, times: Array, of_counts: Array, of_states: Array) -> None:
    """The gradient of `count`. Both gradients are rows x states."""
    for row in range(len(starts) - 1):
        passed = of_counts[row]
        for link in range(np.uint32(starts[row]), np.uint32(starts[row + 1])):
            received, weight = of_states[np.uint32(colours[link])], times[link]
            for state in range(len(passed)):
                received[state] += weight * passed[state]


@vectorised
def normalise(
    hidden: Array, shares: Array, scale: Array, shift: Array, mean: Array, variance: Array
) -> Array:
    """Standardise `hidden` in place, with rows weighted by `shares`. Returns it scaled, shifted and
    rectified.
    """
    active, zero = np.empty_like(hidden), hidden.dtype.type(0)
    for channel in range(len(hidden)):
        values, out, centre, spread = hidden[channel], active[channel], zero, zero
        for row in range(len(values)):
            centre += values[row] * shares[row]
        for row in range(len(values)):
            spread += (values[row] - centre) * (values[row] - centre) * shares[row]
        mean[channel], variance[channel] = centre, spread
        inverse, gain, offset = hidden.dtype.type((spread + EPSILON) ** -0.5), scale[channel], shift[channel]
        for row in range(len(values)):
            values[row] = (values[row] - centre) * inverse
            out[row] = max(values[row] * gain + offset, zero)
    return active


@vectorised
def normalise_back(
    passed: Array,
    standard: Array,
    active: Array,
    shares: Array,
    gains: Array,
    of_scale: Array,
    of_shift: Array,
) -> None:
    """Turn the gradient `passed` of `normalise`'s result into that of its input, in place."""
    zero = passed.dtype.type(0)
    for channel in range(len(passed)):
        values, seen, out, scale, shift = passed[channel], standard[channel], active[channel], zero, zero
        for row in range(len(values)):
            values[row] = values[row] if out[row] > 0 else zero
            shift += values[row]
            scale += values[row] * seen[row]
        of_scale[channel], of_shift[channel], gain = scale, shift, gains[channel]
        for row in range(len(values)):  # what reaches a row through the mean and the variance is taken off
            values[row] = (values[row] - shares[row] * (shift + seen[row] * scale)) * gain


@vectorised
def choose(logits: Array, bias: Array, noise: Array, draws: Array) -> Array:
    """Each row's best state, with ties to the lowest. `logits` become what their softmax needs.

    `draws` has for each logit a position in the table `noise`, or is empty.
    """
    n_states, n_rows = logits.shape
    best, top = np.zeros(n_rows, np.int32), np.full(n_rows, -np.inf, logits.dtype)
    for state in range(n_states):
        values, offset = logits[state], bias[state]
        if len(draws):
            drawn = draws[state * n_rows :]
            for row in range(n_rows):
                values[row] += noise[drawn[row]]
        for row in range(n_rows):
            values[row] += offset
            best[row] = state if values[row] > top[row] else best[row]
            top[row] = max(values[row], top[row])
    floor = logits.dtype.type(-30)  # lower ones would make denormal numbers, which are slow
    for state in range(n_states):
        values = logits[state]
        for row in range(n_rows):
            values[row] = max(values[row] - top[row], floor)
    return best


@vectorised
def softmax_back(powers: Array, of_states: Array) -> None:
    """Turn the exponentials of the logits into their gradient, in place. `of_states` is rows x states."""
    n_states, n_rows = powers.shape
    totals, means = np.zeros(n_rows, powers.dtype), np.zeros(n_rows, powers.dtype)
    passed = np.ascontiguousarray(of_states.T)
    for state in range(n_states):
        values, given = powers[state], passed[state]
        for row in range(n_rows):
            totals[row] += values[row]
            means[row] += values[row] * given[row]
    for state in range(n_states):
        values, given = powers[state], passed[state]
        for row in range(n_rows):
            values[row] *= (given[row] - means[row] / totals[row]) / totals[row]


@vectorised
def adam(weights: Array, gradient: Array, moments: Array, step: int, rate: float) -> None:
    first, second = 1 - BETAS[0] ** step, 1 - BETAS[1] ** step
    for index in range(len(weights)):
        moments[0, index] += (1 - BETAS[0]) * (gradient[index] - moments[0, index])
        moments[1, index] += (1 - BETAS[1]) * (gradient[index] ** 2 - moments[1, index])
        weights[index] -= (
            rate * moments[0, index] / first / (np.sqrt(moments[1, index] / second) + ADAM_EPSILON)
        )
