"""Every layout, in the order in which they are tried: a publisher's before the general one."""

from cda.ingest.layout import Layout
from cda.ingest.layouts import (
    associations,
    callers,
    circrnas,
    diseases,
    expression,
    hmcda,
    mirnas,
    ontologies,
    own,
    sequences,
)

ALL: tuple[Layout, ...] = (
    *associations.LAYOUTS,
    *circrnas.LAYOUTS,
    *mirnas.LAYOUTS,
    *ontologies.LAYOUTS,
    *diseases.LAYOUTS,
    *own.LAYOUTS,
    *expression.LAYOUTS,
    *sequences.LAYOUTS,
    *callers.LAYOUTS,
    *circrnas.LAST,
    hmcda.LAYOUT,
)
LAYOUTS = tuple(sorted({layout.name for layout in ALL}))
