"""Harsh side lighting, simulated on a rough face shape, for sets that have none of their own."""

import cv2
import numpy as np

SIDE = 128


def relit(crop, person, random):
    """A grey face crop under one lamp, up to 100° to the side, with cast shadows and noise."""
    y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
    depth = np.sqrt(np.maximum(1.3 - x**2 - 0.4 * y**2, 0.02))
    depth += 0.3 * np.exp(-((x / 0.16) ** 2) - ((y - 0.05) / 0.3) ** 2)
    depth -= 0.1 * np.exp(-(((np.abs(x) - 0.45) / 0.22) ** 2) - ((y + 0.4) / 0.14) ** 2)
    depth += 0.3 * cv2.GaussianBlur(np.random.default_rng(person).normal(size=x.shape), (0, 0), 8)
    azimuth, elevation = np.radians([random.uniform(-100, 100), random.uniform(-40, 50)])
    right, up = np.sin(azimuth) * np.cos(elevation), np.sin(elevation)
    front = np.cos(azimuth) * np.cos(elevation)
    down_slope, right_slope = np.gradient(depth, 2 / SIDE)
    facing = (front - right * right_slope + up * down_slope) / np.sqrt(
        1 + down_slope**2 + right_slope**2
    )
    lit = np.ones_like(depth)
    for pixels in range(2, 60, 2):
        shift = np.float32([[1, 0, -right * pixels], [0, 1, up * pixels]])
        in_the_way = cv2.warpAffine(depth, shift, (SIDE, SIDE), borderValue=-9)
        lit[in_the_way > depth + front * pixels * 2 / SIDE + 0.01] = 0
    light = 0.03 + np.maximum(facing, 0) * cv2.GaussianBlur(lit, (0, 0), 1)
    return (
        np.rint(crop * light * 1.3 + random.normal(0, 1.5, light.shape))
        .clip(0, 255)
        .astype(np.uint8)
    )
