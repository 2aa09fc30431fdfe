"""Why a candidate stands where it does: supporting paths, the sponge analysis, and the HTML report."""
