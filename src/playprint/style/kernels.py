"""The compiled loops behind every measure: the gap in one state, summed over states.

They share a file because Numba's cache notices changes only in the file of the function that it compiled.
"""

import numpy as np

from playprint.style.layout import Layout
from playprint.support.arrays import Flags, Floats, Ints
from playprint.support.compiled import inlined, kernel

W2, W2_PRINTED, W1, KL, MKL, BHATTACHARYYA = range(6)

# What is summed over the states that a pair shares. "Own" is the query's side.
STATES, GAPS, OWN_GAPS, OWN_VISITS, OTHER_GAPS, OTHER_VISITS = range(6)
SUMS = 6

KL_PSEUDO_COUNT = 0.5
BHATTACHARYYA_RIDGE = 0.01
_ROUNDING = 1e-14


@kernel
def finish_entries(layout: Layout, divergence: int) -> None:
    """Turn every entry's sums into what `_gap` reads, in place."""
    values, axes = layout.values, layout.axes
    for state in range(len(layout.choices)):
        choices = layout.choices[state]
        width = 1 + choices + axes + axes * axes
        for row in range(layout.first_value[state], layout.first_value[state + 1], width):
            _finish(values, row, choices, axes, divergence)


@kernel
def sum_over_candidates(
    layout: Layout,
    entries: Ints,
    first_query: int,
    first_candidates: Ints,
    divergence: int,
    widths: Floats,
    sums: Floats,
) -> None:
    """Add the gaps between some queries' finished entries and those of the owners from their first candidate on.

    `sums` has shape (queries, owners, SUMS). Where a query has a width, each gap d counts as exp(-d / width).
    """
    values, owners, axes = layout.values, layout.owner, layout.axes
    work = np.empty(axes * axes + axes)
    for entry in entries:
        state, query = layout.state[entry], owners[entry] - first_query
        choices = layout.choices[state]
        width = 1 + choices + axes + axes * axes
        first, end = layout.first_entry[state], layout.first_entry[state + 1]
        own = layout.first_value[state] + (entry - first) * width
        own_sums = sums[query]
        for candidate in range(end - 1, first - 1, -1):
            if owners[candidate] < first_candidates[query]:
                break
            other = layout.first_value[state] + (candidate - first) * width
            gap = _gap(values, own, other, choices, axes, divergence, work)
            _add(own_sums, owners[candidate], gap, values[own], values[other], widths[query])


@kernel
def sum_euclidean_gaps(
    layout: Layout, entries: Ints, first_query: int, first_candidates: Ints, widths: Floats, sums: Floats
) -> None:
    """Do as `sum_over_candidates` does for W2 with no axes, which is the usual case, for many candidates at a time."""
    values, owners = layout.values, layout.owner
    state, by_choice = -1, np.empty(0)
    gaps = np.empty(sums.shape[1])
    least_candidate = sums.shape[1]
    for candidate in first_candidates:
        least_candidate = min(least_candidate, candidate)
    for entry in entries:
        if layout.state[entry] != state:
            state = layout.state[entry]
            width, end = 1 + layout.choices[state], layout.first_entry[state + 1]
            first = layout.first_entry[state]
            origin = layout.first_value[state] - first * width
            while first < end and owners[first] < least_candidate:
                first += 1
            count = end - first
            if len(by_choice) < count * width:
                by_choice = np.empty(count * width)
            for place in range(count):
                for column in range(width):
                    by_choice[_at(column * count, place)] = values[
                        _at(origin + (first + place) * width, column)
                    ]
        query, own = owners[entry] - first_query, origin + entry * width
        for place in range(count):
            gaps[_at(0, place)] = 0
        for column in range(1, width):
            frequency = values[own + column]
            for place in range(count):
                gaps[_at(0, place)] += (frequency - by_choice[_at(column * count, place)]) ** 2
        for place in range(count):
            gaps[_at(0, place)] = np.sqrt(gaps[_at(0, place)])
        own_sums = sums[query]
        for place in range(count):
            if owners[first + place] >= first_candidates[query]:
                _add(
                    own_sums, owners[first + place], gaps[place], values[own], by_choice[place], widths[query]
                )


def sum_over_permutations(
    layout: Layout, is_second: Flags, threshold: int, divergence: int, kernel_width: float
) -> Floats:
    """Return the sums, shape (permutations, SUMS), with the owners pooled into two sides in each of several ways.

    Args:
        is_second: Which owners are on the second side, shape (permutations, owners).
    """
    sums = np.zeros((len(is_second), SUMS))
    # Given None, Numba leaves out the code for axes, which is most of a first run's wait.
    work = np.empty(layout.axes * layout.axes + layout.axes) if layout.axes else None
    _sum_over_permutations(layout, is_second, threshold, divergence, kernel_width, work, sums)
    return sums


@kernel
def _sum_over_permutations(
    layout: Layout,
    is_second: Flags,
    threshold: int,
    divergence: int,
    kernel_width: float,
    work: Floats | None,
    sums: Floats,
) -> None:
    values, owners, axes = layout.values, layout.owner, layout.axes
    for state in range(len(layout.choices)):
        choices = layout.choices[state]
        width = 1 + choices + axes + axes * axes
        first, end = layout.first_entry[state], layout.first_entry[state + 1]
        sides = np.empty(2 * width)
        for permutation in range(len(is_second)):
            for column in range(2 * width):
                sides[column] = 0
            for entry in range(first, end):
                side = width * is_second[permutation, owners[entry]]
                row = layout.first_value[state] + (entry - first) * width
                for column in range(width):
                    sides[_at(side, column)] += values[_at(row, column)]
            if sides[0] >= threshold and sides[width] >= threshold:
                for side in range(0, 2 * width, width):
                    _finish(sides, side, choices, axes, divergence)
                gap = _gap(sides, 0, width, choices, axes, divergence, work)
                _add(sums, permutation, gap, sides[0], sides[width], kernel_width)


@inlined
def _at(start: int, offset: int) -> np.uint64:
    """An unsigned index spares the check for negative ones, which keeps loops from vectorising."""
    return np.uint64(start + offset)


@inlined
def _add(sums: Floats, pair: int, gap: float, own: float, other: float, kernel_width: float) -> None:
    if kernel_width > 0:
        gap = np.exp(-gap / kernel_width)
    sums[pair, STATES] += 1
    sums[pair, GAPS] += gap
    sums[pair, OWN_GAPS] += gap * own
    sums[pair, OWN_VISITS] += own
    sums[pair, OTHER_GAPS] += gap * other
    sums[pair, OTHER_VISITS] += other


@inlined
def _finish(values: Floats, row: int, choices: int, axes: int, divergence: int) -> None:
    """Turn sums into: visits | frequencies | mean | U with UᵀU = C, or C itself for Bhattacharyya.

    C = scatter / (visits - 0.5), as in the authors' code.
    """
    visits = values[row]
    mean = row + 1 + choices
    matrix = mean + axes
    for column in range(1, 1 + choices + axes):
        values[_at(row, column)] /= visits
    size = 0.0
    for i in range(axes):
        size += values[matrix + i * axes + i] / visits
        for j in range(axes):
            scatter = values[matrix + i * axes + j] - visits * values[mean + i] * values[mean + j]
            values[matrix + i * axes + j] = scatter / (visits - 0.5)
    if divergence != BHATTACHARYYA:
        _factor(values, matrix, axes, _ROUNDING * size)


@inlined
def _gap(
    values: Floats, a: int, b: int, choices: int, axes: int, divergence: int, work: Floats | None
) -> float:
    """Return the gap between the actions of the finished entries that start at `a` and `b`.

    With the frequencies p and q of the discrete choices, and the axes' means m and covariances C:

        W2             |p - q|_2 + |m_a - m_b|^2 + tr(C_a + C_b - 2 (C_a C_b)^1/2), as in the authors' code
        W2_PRINTED     the same with |m_a - m_b| not squared, as in equation 17 of the 2021 paper
        W1             |p - q|_1
        KL, MKL        KL(p || q), or the mean of both directions
        BHATTACHARYYA  sum sqrt(p q), times the coefficient of the two Gaussians
    """
    a_mean, b_mean = a + 1 + choices, b + 1 + choices
    if divergence == BHATTACHARYYA:
        overlap = 0.0 if choices else 1.0
        for column in range(1, 1 + choices):
            overlap += np.sqrt(values[_at(a, column)] * values[_at(b, column)])
        if work is not None and axes:
            overlap *= _gaussian_overlap(values, a_mean, b_mean, axes, work)
        return overlap
    gap = 0.0
    if divergence == W1:
        for column in range(1, 1 + choices):
            gap += abs(values[_at(a, column)] - values[_at(b, column)])
    elif divergence == KL:
        gap = _kl(values, a, b, choices)
    elif divergence == MKL:
        gap = (_kl(values, a, b, choices) + _kl(values, b, a, choices)) / 2
    elif choices:
        for column in range(1, 1 + choices):
            gap += (values[_at(a, column)] - values[_at(b, column)]) ** 2
        gap = np.sqrt(gap)
    if work is not None and axes:
        shift = 0.0
        for i in range(axes):
            shift += (values[_at(a_mean, i)] - values[_at(b_mean, i)]) ** 2
        gap += np.sqrt(shift) if divergence == W2_PRINTED else shift
        gap += _shape_gap(values, a_mean + axes, b_mean + axes, axes, work)
    return gap


@inlined
def _kl(values: Floats, a: int, b: int, choices: int) -> float:
    """KL(a ‖ b) in nats, with a pseudo-count for each choice that either side made in this state."""
    made, total = 0, 0.0
    for column in range(1, 1 + choices):
        if values[a + column] > 0 or values[b + column] > 0:
            own = values[a + column] * values[a] + KL_PSEUDO_COUNT
            total += own * np.log(own / (values[b + column] * values[b] + KL_PSEUDO_COUNT))
            made += 1
    own_total, other_total = values[a] + made * KL_PSEUDO_COUNT, values[b] + made * KL_PSEUDO_COUNT
    return float(max(total / own_total + np.log(other_total / own_total), 0.0))


@inlined
def _shape_gap(values: Floats, u: int, v: int, axes: int, work: Floats) -> float:
    """tr(Ca + Cb - 2 (Ca Cb)^½), where the last trace is the sum of the singular values of U Vᵀ."""
    if axes == 1:
        return float((values[u] - values[v]) ** 2)
    if axes == 2:
        u0, u1, u3 = values[_at(u, 0)], values[_at(u, 1)], values[_at(u, 3)]
        v0, v1, v3 = values[_at(v, 0)], values[_at(v, 1)], values[_at(v, 3)]
        traces = u0 * u0 + u1 * u1 + u3 * u3 + v0 * v0 + v1 * v1 + v3 * v3
        # U Vᵀ has no negative determinant, so its singular values sum to |(trace, skew part)|.
        singular = np.sqrt((u0 * v0 + u1 * v1 + u3 * v3) ** 2 + (u1 * v3 - u3 * v1) ** 2)
    else:
        traces = 0.0
        for i in range(axes):
            for j in range(axes):
                traces += values[u + i * axes + j] ** 2 + values[v + i * axes + j] ** 2
                product = 0.0
                for k in range(max(i, j), axes):
                    product += values[u + i * axes + k] * values[v + j * axes + k]
                work[i * axes + j] = product
        singular = _singular_value_sum(work, axes)
    gap = traces - 2 * singular
    return float(gap if gap > _ROUNDING * traces else 0.0)


@inlined
def _factor(values: Floats, matrix: int, axes: int, negligible: float) -> None:
    """Cholesky's upper factor, in place. A direction without variance gets a row of zeros."""
    for i in range(axes):
        row = matrix + i * axes
        for j in range(axes):
            if j < i:
                values[row + j] = 0
                continue
            for k in range(i):
                values[row + j] -= values[matrix + k * axes + i] * values[matrix + k * axes + j]
        inverse = 1 / np.sqrt(values[row + i]) if values[row + i] > negligible else 0.0
        for j in range(i, axes):
            values[row + j] *= inverse


@inlined
def _singular_value_sum(matrix: Floats, size: int) -> float:
    """Rotate rows until they are orthogonal (one-sided Jacobi), and add up their lengths.

    At these sizes a call into LAPACK costs many times the arithmetic.
    """
    for _ in range(30):
        rotated = False
        for p in range(0, size * size, size):
            for q in range(p + size, size * size, size):
                pp = qq = pq = 0.0
                for k in range(size):
                    x, y = matrix[_at(p, k)], matrix[_at(q, k)]
                    pp, qq, pq = pp + x * x, qq + y * y, pq + x * y
                # The error that is left in the sum is of second order in pq.
                if pq * pq > 1e-15 * pp * qq and min(pp, qq) > 1e-32 * max(pp, qq):
                    half = (qq - pp) / 2
                    tangent = pq / (half + np.copysign(np.sqrt(half * half + pq * pq), half))
                    cosine = 1 / np.sqrt(1 + tangent * tangent)
                    for k in range(size):
                        x, y = matrix[_at(p, k)], matrix[_at(q, k)]
                        matrix[_at(p, k)] = cosine * (x - tangent * y)
                        matrix[_at(q, k)] = cosine * (tangent * x + y)
                    rotated = True
        if not rotated:
            break
    total = 0.0
    for p in range(0, size * size, size):
        square = 0.0
        for k in range(size):
            square += matrix[_at(p, k)] ** 2
        total += np.sqrt(square)
    return total


@inlined
def _gaussian_overlap(values: Floats, a: int, b: int, axes: int, work: Floats) -> float:
    """Return the Bhattacharyya coefficient of two Gaussians, with a ridge on both covariances.

    log BC = (log det C_a + log det C_b) / 4 - log det C / 2 - d^T C^-1 d / 8, with C = (C_a + C_b) / 2 and d the
    difference of the means.
    """
    log_overlap = 0.0
    for share in (1.0, 0.0, 0.5):
        for k in range(axes * axes):
            work[k] = share * values[a + axes + k] + (1 - share) * values[b + axes + k]
        for i in range(axes):
            work[i * axes + i] += BHATTACHARYYA_RIDGE
        _factor(work, 0, axes, 0.0)
        for i in range(axes):
            log_overlap += np.log(work[i * axes + i]) * (-1.0 if share == 0.5 else 0.5)
    whitened = axes * axes
    for i in range(axes):
        shift = values[a + i] - values[b + i]
        for k in range(i):
            shift -= work[k * axes + i] * work[whitened + k]
        work[whitened + i] = shift / work[i * axes + i]
        log_overlap -= work[whitened + i] ** 2 / 8
    return float(np.exp(log_overlap))
