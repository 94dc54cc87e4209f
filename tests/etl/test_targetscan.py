import pytest

from mirgraph.errors import InputError
from mirgraph.etl.downloads.cache import files_in
from mirgraph.etl.layers.targets import build_predicted
from mirgraph.etl.sources.targetscan import parse
from mirgraph.graph.schema import PREDICTED_TARGET
from tests.support import library_of

FAMILIES = """miR family\tSeed+m8\tSpecies ID\tMiRBase ID\tMature sequence\tFamily Conservation?\tMiRBase Accession
miR-a.1\tAAAAAAA\t9606\thsa-miR-20001a-5p.1\tA\t2\tMIMAT9000000
miR-a.2\tCCCCCCC\t9606\thsa-miR-20001a-5p.2\tC\t2\t
miR-a.1\tAAAAAAA\t9606\thsa-miR-renamed\tA\t2\tMIMAT9000002
miR-b\tGGGGGGG\t10090\tmmu-miR-20002a-5p\tG\t2\t
"""
COUNTS = """Transcript ID\tGene Symbol\tmiRNA family\tSpecies ID\tCumulative weighted context++ score\tAggregate PCT
ENST1.4\tOLD1\tAAAAAAA\t9606\t-0.2\tNULL
ENST2.1\tSIMG1\tAAAAAAA\t9606\t-0.4\t0.5
ENST1.4\tSIMG1\tCCCCCCC\t9606\t-0.9\t0.5
ENST3.1\tSIMG2\tCCCCCCC\t9606\t-0.1\t0.5
ENST3.1\tSIMG3\tAAAAAAA\t9598\t-0.1\t0.5
ENST3.1\tSIMG3\tAAAAAAA\t9606\tNULL\t0.5
ENST3.1\tSIMG3\tGGGGGGG\t9606\t-0.1\t0.5
"""


@pytest.fixture
def files(tmp_path):
    for name, text in (("families.txt", FAMILIES), ("counts.txt", COUNTS)):
        (tmp_path / name).write_text(text)
    return [tmp_path / "families.txt", tmp_path / "counts.txt"]


def test_human_arms_get_their_seeds_best_score_and_an_isomirs_targets_are_marked(example, files):
    library = library_of(targetscan=files, mirbase=files_in(example / "mirbase"), hgnc=files_in(example / "hgnc"))
    built = build_predicted(library.datasets("targetscan"), library)
    assert set(built.tables[PREDICTED_TARGET][["start", "end", "score", "isomir"]].itertuples(index=False)) == {
        ("MIMAT9000000", "NCBIGene:900000001", -0.4, False),
        ("MIMAT9000002", "NCBIGene:900000001", -0.4, False),
        ("MIMAT9000000", "NCBIGene:900000002", -0.1, True),
    }
    reasons = built.ledgers["targetscan:human"].rejected["reason"].tolist()
    assert reasons == ["not human", "it has no score", "no human miRNA has this seed"]


def test_a_cut_off_keeps_the_stronger_predictions_and_one_file_alone_is_refused(files):
    rows = parse(files, max_score=-0.3)[0].tables["rows"]
    assert rows["score"][rows["reason"] == ""].tolist() == [-0.4, -0.9]
    with pytest.raises(InputError, match="miR_Family_Info"):
        parse(files[1:])
