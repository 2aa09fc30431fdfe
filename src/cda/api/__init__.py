"""What the commands do, as functions that return DataFrames and print nothing.

They use the server that NEO4J_URI names, or else the private one under CDA_HOME. A user's mistake raises
a `cda.errors.CdaError`. To see notes and progress bars, call them inside `with verbose():`.
"""

from cda.api.backup import db_dump, db_load
from cda.api.browser import db_browser, ready_queries
from cda.api.evaluating import evaluate
from cda.api.explaining import explain
from cda.api.exporting import export
from cda.api.history import runs, shortlist
from cda.api.linking import link
from cda.api.loading import fetch, ingest, public_sources, remove
from cda.api.prediction import iter_predictions, predict
from cda.api.private_server import db_start, db_status, db_stop
from cda.api.querying import query, resolve, status
from cda.api.reporting import report
from cda.api.training import train
from cda.api.walks import iter_instances, metapaths
from cda.progress import verbose

__all__ = [
    "db_browser",
    "db_dump",
    "db_load",
    "db_start",
    "db_status",
    "db_stop",
    "evaluate",
    "explain",
    "export",
    "fetch",
    "ingest",
    "iter_instances",
    "iter_predictions",
    "link",
    "metapaths",
    "predict",
    "public_sources",
    "query",
    "ready_queries",
    "remove",
    "report",
    "resolve",
    "runs",
    "shortlist",
    "status",
    "train",
    "verbose",
]
