"""Times menpofit on one fold. It runs in an environment of its own, without shapewright.

Usage: python peer_menpofit.py CASE job.npz result.npz
"""

import sys
import time

import numpy as np
from menpo.feature import gradient, ndfeature
from menpo.image import Image
from menpo.shape import PointCloud
from menpofit.aam import LucasKanadeAAMFitter, PatchAAM, WibergInverseCompositional


def unit_patches(patches):
    """Give each patch, whose axes are (point, offset, channel, row, column), mean 0 and norm 1."""
    centred = patches - patches.mean(axis=(-3, -2, -1), keepdims=True)
    return centred / (np.sqrt(np.square(centred).sum(axis=(-3, -2, -1), keepdims=True)) + 1e-9)


@ndfeature
def unit_gradients(pixels):
    slopes = gradient(pixels)
    lengths = np.sqrt(np.square(slopes).sum(axis=0))
    return slopes / (lengths + lengths.mean())


# For each case: the model's options, and the shape modes at each scale.
SETTINGS = {
    "hands": (
        {
            "scales": (0.125, 0.25, 0.5, 1),
            "patch_shape": (13, 13),
            "patch_normalisation": unit_patches,
        },
        [2, 5, 10, 20],
    ),
    "cardiac": (
        {"scales": (0.25, 0.5, 1), "patch_shape": (11, 11), "holistic_features": unit_gradients},
        [2, 5, 10],
    ),
    "finger_bones": (
        {"scales": (0.25, 0.5, 1), "patch_shape": (11, 11), "patch_normalisation": unit_patches},
        [2, 5, 15],
    ),
}


def cloud(points):
    return PointCloud(points[:, ::-1].copy())


if __name__ == "__main__":
    case, job = sys.argv[1], np.load(sys.argv[2])
    training = [Image(pixels[None] / 255) for pixels in job["training_images"]]
    for image, points in zip(training, job["training_points"]):  # noqa: B905
        image.landmarks["shape"] = cloud(points)
    options, modes = SETTINGS[case]
    model = PatchAAM(training, group="shape", **options)
    fitter = LucasKanadeAAMFitter(model, WibergInverseCompositional, n_shape=modes)
    points, seconds = [], []
    for pixels, start in zip(job["images"], job["starts"], strict=True):
        image = Image(pixels[None] / 255)
        began = time.perf_counter()
        points.append(fitter.fit_from_shape(image, cloud(start)).final_shape.points[:, ::-1])
        seconds.append(time.perf_counter() - began)
    np.savez(sys.argv[3], points=points, seconds=seconds)
