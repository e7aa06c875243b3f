import tempfile

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """CTest's folder for scratch files may lie inside the checkout, and these builds must not."""
    scratch = tempfile.TemporaryDirectory(prefix="evq-package-")
    config.add_cleanup(scratch.cleanup)
    config.option.basetemp = scratch.name
