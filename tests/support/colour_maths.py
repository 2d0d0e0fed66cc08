"""WCAG contrast and Oklab from their published formulas, as an independent check on the palette."""

import math


def linear(rgb):
    return [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in rgb[:3]]


def luminance(rgb):
    return weighted((0.2126, 0.7152, 0.0722), linear(rgb))


def contrast(first, second):
    darker, lighter = sorted((luminance(first), luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def oklab(rgb):
    to_cones = ((0.41222, 0.53633, 0.05145), (0.21190, 0.68070, 0.10740), (0.08830, 0.28172, 0.62998))
    to_lab = ((0.21045, 0.79362, -0.00407), (1.97800, -2.42859, 0.45059), (0.02590, 0.78277, -0.80868))
    cones = [math.cbrt(weighted(row, linear(rgb))) for row in to_cones]
    return [weighted(row, cones) for row in to_lab]


def oklch(rgb):
    lightness, a, b = oklab(rgb)
    return lightness, math.hypot(a, b), math.degrees(math.atan2(b, a)) % 360


def weighted(weights, values):
    return sum(weight * value for weight, value in zip(weights, values, strict=True))
