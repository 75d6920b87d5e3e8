"""What most commands load, for `tests.forks`. No gRPC or polars work may be done before a fork."""

import gc
import os
from importlib import import_module

os.environ |= {"GRPC_VERBOSITY": "NONE", "OPENBLAS_NUM_THREADS": "1"}
for name in (
    "firstcheck_cli.main",
    "firstcheck_index.publishing.builder",
    "firstcheck_services.local",
    "firstcheck_services.runtime.workers",
    "firstcheck_services.web.app",
    "rich.console",
    "rich.table",
    "scipy.optimize",
):
    import_module(name)
import_module("firstcheck_index.attributes.places.gazetteer").load()
gc.freeze()
