from contextlib import nullcontext as autorelease_pool  # noqa: F401
from types import SimpleNamespace

nosuchclass_error = KeyError
_CLASSES = {
    "NSURL": SimpleNamespace(fileURLWithPath_=str),
    "SMAppService": SimpleNamespace(statusForLegacyURL_=lambda _url: 1),  # enabled
}
lookUpClass = _CLASSES.__getitem__


def loadBundle(_name, _names, bundle_path, scan_classes):
    pass


def namedSelector(selector):
    def name(method):
        method.selector = selector
        return method

    return name
