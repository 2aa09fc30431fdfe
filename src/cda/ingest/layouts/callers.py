"""The junctions that circRNA callers report."""

from cda.ingest import cells
from cda.ingest.layout import Headed, Headerless, Tables
from cda.ingest.layouts.own import CIRCRNA_COLUMNS
from cda.ingest.sheet import Sheet

_JUNCTION = r"\w+:[\d,]+[-|][\d,]+"


def _positions(sheet: Sheet) -> Tables:
    position = cells.positions(sheet)
    position = position.mask(position == "", sheet["circrna"])
    stranded = position.str.fullmatch(rf"{_JUNCTION}\W{{1,2}}[-+.]\)?")
    sheet.reject(~stranded & ~position.str.fullmatch(_JUNCTION), "no position")
    strand = cells.strands(sheet).mask(stranded, position.str.rstrip(")").str.slice(-1).replace(".", ""))
    position = position.mask(stranded, position.str.replace(r"\D+$", "", regex=True))
    return {"positions": sheet.table(position=position, strand=strand, build=cells.builds(sheet))}


_PLACE = r"\d[\d,.\se+]{2,}"
_BED = {"chrom": cells.CHROMOSOME, "start": _PLACE, "end": _PLACE}
_BED6 = {**_BED, "name": ".*", "score": ".*", "strand": "[-+.]"}
_CIRCEXPLORER = {
    **_BED6,
    **dict.fromkeys(["thickStart", "thickEnd", "itemRgb", "exonCount", "exonSizes", "exonOffsets"], ".+"),
    "readNumber": ".+",
    "circType": "circRNA|ciRNA",
    "host_gene": ".*",
}
_GTF = {
    "chrom": cells.CHROMOSOME,
    "caller": ".*",
    "gtf_feature": "circRNA",
    "start": r"\d+",
    "end": r"\d+",
    "score": ".*",
    "strand": "[-+.]",
}
HEADERLESS = tuple(
    Headerless("junctions", _positions, shape, open_ended=True)
    for shape in (
        _CIRCEXPLORER,
        _GTF,
        _BED6,
        {**_BED, "strand": "[-+]"},
        {**_BED, "gene": ".*", "strand": "[-+]"},
        _BED,
    )
)
LAYOUTS = (
    Headed("junctions", _positions, CIRCRNA_COLUMNS, ["chrom start end"]),
    *HEADERLESS,
    Headerless("junctions", _positions, {"position": cells.POSITION}),
)
