"""Seeded skeletons: each class is a pose, and each sample that pose with its joints shaken."""

import numpy as np


def skeletons(count, *, joints=20, classes=4, shake=0.25, seed=0):
    """(count, joints, 3) positions and their labels."""
    chance = np.random.default_rng(seed)
    poses, labels = chance.normal(size=(classes, joints, 3)), np.arange(count) % classes
    return poses[labels] + chance.normal(scale=shake, size=(count, joints, 3)), labels
