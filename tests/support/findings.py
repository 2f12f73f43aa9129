"""Short ways to diagnose a config, and what has to hold of every fix."""

import json

from support.oracle import library_loads, new_library_loads
from tokenloupe.engine import diagnose
from tokenloupe.engine.folder import ModelFolder


def as_bytes(config):
    return config if isinstance(config, bytes) else json.dumps(config).encode()


def by_code(config, text="", **options):
    return {each.code: each for each in diagnose(as_bytes(config), text, **options)}


def fixed(config, finding):
    return ModelFolder.open(as_bytes(config)).patched(finding.patch).to_str()


def assert_fix_works(config, finding, text="", **options):
    """It clears its finding, and the library loads the result."""
    result = fixed(config, finding)
    left = diagnose(result.encode(), text, **options)
    assert not any(f.code == finding.code and finding.pointer in f.pointers for f in left)
    is_new = json.loads(result).get("version") == "2.0"
    assert (new_library_loads if is_new else library_loads)(result)
    assert finding.fix
    return result
