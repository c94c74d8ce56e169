"""The documented formulas in NumPy."""

import numpy as np


def noise(*shape, dtype=np.float32, seed=0):
    values = np.random.default_rng(seed).random(shape)
    return (values * np.iinfo(dtype).max if np.issubdtype(dtype, np.integer) else values).astype(dtype)


def radial_frequency(shape):
    return np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1]))


def butterworth_band_stop(shape, low, high, order=2):
    f = radial_frequency(shape)
    return 1 - (f * (high - low)) ** (2 * order) / (
        (f * (high - low)) ** (2 * order) + (f * f - low * high) ** (2 * order)
    )


def filtered(image, gain):
    gain = gain if image.ndim == gain.ndim else gain[..., None]
    return np.fft.ifft2(np.fft.fft2(np.float64(image), axes=(0, 1)) * gain, axes=(0, 1)).real


def band_stop(image, low, high):
    return filtered(image, butterworth_band_stop(image.shape, low, high))


def running_dft(frames, frequencies, dt, sign=-1, damping=0.0, t0=0.0):
    times = t0 + dt * np.arange(len(frames))
    weights = np.exp(-damping * times + sign * 2j * np.pi * np.outer(frequencies, times))
    return np.tensordot(weights, np.float64(frames), 1)
