import os

from hypothesis import HealthCheck, settings

# Before anything imports cda: no test can reach a user's server or data folder.
for variable in [name for name in os.environ if name.startswith("NEO4J_") or name == "CDA_HOME"]:
    del os.environ[variable]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
