import threading
from functools import partial

from AppKit import on_main_thread
from sitecustomize import fact


def callAfter(function, *arguments):
    if not (fact("has_no_news") and threading.current_thread().name == "worker"):
        on_main_thread(partial(function, *arguments))


def callLater(seconds, function, *arguments):
    timer = threading.Timer(seconds / fact("timer_speed"), callAfter, (function, *arguments))
    timer.daemon = True
    timer.start()
