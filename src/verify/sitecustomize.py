# Python runs this at its start, in a private copy of a project. An editable install in an
# environment outside the project still leads to the real files, so this leads it to the copy, and
# leaves a mark if real code is read all the same.
import os
import sys


def _keep_to_the_copy():
    here = os.path.dirname(os.path.abspath(__file__))
    real, copy = os.environ["PI_DEBRIEF_REAL"], os.environ["PI_DEBRIEF_COPY"]

    def is_real(path):
        return isinstance(path, str) and (os.path.realpath(path) + "/").startswith(real + "/")

    def moved(path):
        return copy + os.path.realpath(path)[len(real) :] if is_real(path) else path

    def mark():
        open(os.path.join(here, "read-real-code"), "w").close()

    def watch(event, arguments):
        path = arguments[0] if event == "open" else None
        if str(path).endswith((".py", ".pyc")) and is_real(path):
            mark()

    sys.path[:] = [moved(path) for path in sys.path if path != here]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__") and hasattr(module, "MAPPING"):
            module.MAPPING.update({key: moved(path) for key, path in module.MAPPING.items()})
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(watch)

    # `pip install .` puts a copy of the new code among the dependencies.
    for folder in filter(os.path.isdir, sys.path):
        for name in os.listdir(folder):
            origin = os.path.join(folder, name, "direct_url.json")
            if name.endswith(".dist-info") and os.path.isfile(origin):
                with open(origin, encoding="utf-8") as file:
                    text = file.read()
                if (real + '"' in text or real + "/" in text) and '"editable"' not in text:
                    mark()


_keep_to_the_copy()

# The environment may have a file of this name too.
_own = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _own
