"""Errors that a user can act on. The command line prints their message and exits 2."""


class CdaError(Exception):
    """The message names the cause and the way out."""


class InputError(CdaError):
    """A file, name, option or setting is wrong."""


class LimitError(CdaError):
    """The job is past a stated limit, or would not fit in memory."""


class NotEnoughDataError(CdaError):
    """The graph lacks what a model or protocol needs."""


class ServerError(CdaError):
    """Neo4j cannot be installed, started or reached, or it refused the work."""
