"""The application's icon in each system's format, drawn at every size by the code that draws the tray's."""

# pyright: basic, reportMissingImports=false
# (pyright cannot follow the mapping of `tidelamp.*` onto the checkout)

from pathlib import Path

from tidelamp.icons.draw import draw_app_icon

_HICOLOR_SIZES = (16, 22, 24, 32, 48, 64, 128, 256, 512)
_WINDOWS_SIZES = (16, 20, 24, 32, 40, 48, 64, 256)
_MACOS_SIZES = (32, 64, 128, 256, 512, 1024)


def write_hicolor(theme: Path) -> None:
    for size in _HICOLOR_SIZES:
        folder = theme / f"{size}x{size}/apps"
        folder.mkdir(parents=True)
        draw_app_icon(size).save(folder / "tidelamp.png", optimize=True)


def write_ico(path: Path) -> Path:
    *smaller, largest = map(draw_app_icon, _WINDOWS_SIZES)
    largest.save(path, "ICO", sizes=[(size, size) for size in _WINDOWS_SIZES], append_images=smaller)
    return path


def write_icns(path: Path) -> Path:
    *smaller, largest = map(draw_app_icon, _MACOS_SIZES)
    largest.save(path, "ICNS", append_images=smaller)
    return path
