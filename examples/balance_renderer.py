"""Even out the load of parallel renderers, as the path-node paper does.

A ray marcher draws a cluster of mirrored balls on a floor, with shadows. Four workers take a strip
of the screen each, and a frame is ready when the slowest is. A forest learns what thin slices of
the screen cost from where the camera stands and looks; the cuts then go where its sums are even.

python examples/balance_renderer.py
"""

import time
from itertools import pairwise

import numpy as np
from numba import njit

import woodlot

WIDTH, HEIGHT = 128, 32
WORKERS, SLICES = 4, 32
#: x, y, z and radius.
BALLS = np.random.default_rng(0).uniform([-1.5, 0.4, -1.5, 0.3], [1.5, 1.6, 1.5, 0.6], (8, 4))
LIGHT = (0.48, 0.8, 0.36)
TOUCH, HORIZON, BOUNCES = 0.005, 20.0, 4


@njit
def march(x, y, z, dx, dy, dz):
    """Follow a ray. Gives how far it went, the ball it met (or -1) and the steps that took."""
    travelled, steps, ball = 4 * TOUCH, 0, -1
    while travelled < HORIZON and steps < 96:
        px, py, pz = x + travelled * dx, y + travelled * dy, z + travelled * dz
        gap, ball, steps = py / -dy if dy < 0 else HORIZON, -1, steps + 1
        for n in range(len(BALLS)):
            ox, oy, oz = px - BALLS[n, 0], py - BALLS[n, 1], pz - BALLS[n, 2]
            own = np.sqrt(ox * ox + oy * oy + oz * oz) - BALLS[n, 3]
            if own < gap:
                gap, ball = own, n
        if gap < TOUCH:
            return travelled, ball, steps
        travelled += gap
    return HORIZON, -1, steps


@njit
def trace(x, y, z, dx, dy, dz):
    """The brightness along a ray, and the steps that it took."""
    brightness, carried, work = 0.0, 1.0, 0
    for _ in range(BOUNCES):
        distance, ball, steps = march(x, y, z, dx, dy, dz)
        work += steps
        if distance >= HORIZON:
            return brightness + carried * 0.8, work
        x, y, z = x + distance * dx, y + distance * dy, z + distance * dz
        clear, _, steps = march(x, y, z, *LIGHT)
        work += steps
        brightness += carried * (0.5 if clear >= HORIZON else 0.1)
        if ball < 0:
            break
        nx, ny, nz = x - BALLS[ball, 0], y - BALLS[ball, 1], z - BALLS[ball, 2]
        bend = 2 * (dx * nx + dy * ny + dz * nz) / (nx * nx + ny * ny + nz * nz)
        dx, dy, dz, carried = dx - bend * nx, dy - bend * ny, dz - bend * nz, carried / 2
    return brightness, work


@njit
def render(camera, left, right, picture):
    """Draw the columns from ``left`` up to ``right``. Returns the cost, in steps."""
    distance, bearing, turn, height = camera
    x, z, work = distance * np.sin(bearing), distance * np.cos(bearing), 0
    for column in range(left, right):
        across = bearing + np.pi + turn + 1.6 * (column / WIDTH - 0.5)
        for row in range(HEIGHT):
            up = 0.3 - 0.7 * row / HEIGHT
            dx, dz = np.cos(up) * np.sin(across), np.cos(up) * np.cos(across)
            picture[row, column], steps = trace(x, height, z, dx, np.sin(up), dz)
            work += steps
    return work


def cameras(count, nearest, farthest, seed):
    """Distance from the balls, bearing, how far the camera is turned away from them, height."""
    low, high = [nearest, -np.pi, -0.6, 0.8], [farthest, np.pi, 0.6, 1.8]
    return np.random.default_rng(seed).uniform(low, high, (count, 4))


def slices(camera):
    """A row for each slice of the screen: the camera, and the slice's angle from the balls."""
    angles = camera[2] + 1.6 * ((np.arange(SLICES) + 0.5) / SLICES - 0.5)
    return np.column_stack([np.tile(camera[[0, 1, 3]], (SLICES, 1)), angles])


def draw(camera, cuts):
    """Render each strip between the cuts: its steps, and its CPU time."""
    picture, costs = np.empty((HEIGHT, WIDTH)), []
    for left, right in pairwise(cuts):
        start = time.thread_time()
        costs.append((render(camera, left, right, picture), time.thread_time() - start))
    return np.array(costs)


def even_cuts(costs):
    """The cuts that give every worker the same share of the slices' costs."""
    so_far, edges = np.concatenate([[0], np.cumsum(costs)]), np.linspace(0, WIDTH, SLICES + 1)
    shares = np.linspace(0, so_far[-1], WORKERS + 1)
    return np.interp(shares, so_far, edges).round().astype(int)


def imbalance(views, predict):
    """How much longer the slowest worker takes than the mean one: in steps, and in time."""
    frames = np.array([draw(camera, even_cuts(predict(slices(camera)))) for camera in views])
    return frames.max(axis=1).sum(axis=0) / frames.mean(axis=1).sum(axis=0) - 1


def main(frames=200):
    seen, thin = cameras(frames, 4, 7, seed=1), np.arange(0, WIDTH + 1, WIDTH // SLICES)
    X = np.concatenate([slices(camera) for camera in seen])
    y = np.concatenate([draw(camera, thin)[:, 0] for camera in seen])
    model = woodlot.PathNodeForestRegressor(20, min_samples_leaf=3, random_state=0).fit(X, y)
    print(f"K = {model.k_}; the slowest strip over the mean, in steps (and in CPU time)")
    with woodlot.connect("golden") as device:
        device.load(woodlot.compile(model))
        for place, span in (("as in training", (4, 7)), ("farther away", (7, 10))):
            views = cameras(frames // 2, *span, seed=2)
            for name, predict in (
                ("equal strips", lambda rows: np.ones(len(rows))),
                ("plain forest", model.forest_.predict),
                ("path nodes", device.predict),
            ):
                steps, seconds = imbalance(views, predict)
                print(f"{place:<16}{name:<14}{steps:6.1%}  ({seconds:.1%})")


if __name__ == "__main__":
    main()
