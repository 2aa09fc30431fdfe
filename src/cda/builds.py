"""The genome builds that cda knows."""

from cda.errors import InputError

HG19, HG38 = "hg19", "hg38"
BUILDS = {HG19: HG19, "grch37": HG19, "b37": HG19, HG38: HG38, "grch38": HG38, "b38": HG38}


def genome_build(option: str | None) -> str:
    """What `--build` says, or "" if it was not given."""
    if option and option.strip().lower() not in BUILDS:
        raise InputError(f"--build must be one of {HG19}, {HG38}, not '{option}'.")
    return BUILDS[option.strip().lower()] if option else ""
