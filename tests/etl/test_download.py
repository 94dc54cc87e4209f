"""Downloads, against a server on loopback that stands for the publishers and for Maven."""

import gzip
import hashlib
import ssl
from dataclasses import replace

import pytest

import mirgraph
from mirgraph.errors import DownloadError, IncompleteError
from mirgraph.etl.downloads.cache import download_source
from mirgraph.etl.downloads.geo import series_files
from mirgraph.etl.registry import SOURCES, get_source
from mirgraph.etl.source import Download, releases
from mirgraph.graph.server.install import fetch_jars
from tests.publishers import GEO, HMDD, MIRTARBASE, as_published, serving
from tests.support import count, write_certificate


@pytest.fixture
def online(monkeypatch, tmp_path):
    monkeypatch.setenv("MIRGRAPH_DOWNLOAD_DIR", str(tmp_path / "downloads"))
    monkeypatch.delenv("MIRGRAPH_OFFLINE")
    return lambda server: monkeypatch.setenv("MIRGRAPH_DOWNLOAD_MIRROR", server.url)


@pytest.fixture
def publisher(online):
    with serving() as server:
        online(server)
        yield server


def test_a_first_run_goes_from_nothing_to_predictions_and_a_failed_download_costs_only_itself(
    graph, example, publisher, cli
):
    publisher.files = as_published(example)
    targets = publisher.files.pop(MIRTARBASE)
    publisher.files["reactome.org/download/current/ReactomePathways.gmt.zip"] = b'{"error": "moved"}'
    outcome = cli("etl", "load", "all")
    missing = outcome.err.partition("Error: The rest was loaded.")[2]
    assert outcome.code == 1 and "mirtarbase: Could not download" in missing and "pathways: " in missing
    loaded = mirgraph.sources(graph).dropna(subset="dataset").set_index(["source", "dataset"])["release"]
    assert loaded["hmdd", "v3"] == "3.2" and {"atlas", "goa", "mirgenedb", "diseases"} <= {s for s, _ in loaded.index}
    assert count(graph, "(:Family)") == 30 and count(graph, "()-[a:ASSOCIATED_WITH]->() WHERE a.causal") == 1
    assert mirgraph.resolve(graph, "hsa-miR-20001a-1-5p")[["id", "rule"]].to_numpy().tolist() == [
        ["MIMAT9000000", "name in a later release"]
    ]
    assert cli("score", "--method", "fmsm").code == 0 and "hsa-mir" in cli("top", "colon cancer").out
    assert "From 1 comparison of 6 patients" in cli("shortlist", "colon cancer").err

    publisher.files[MIRTARBASE] = targets
    with pytest.raises(IncompleteError, match="--refresh") as raised:
        mirgraph.load(graph, "all")
    assert "mirtarbase:MTI-10" in raised.value.report.datasets["dataset"].tolist()
    assert count(graph, "()-[t:TARGETS]->() WHERE 1 IN t.pmids") == 0 < count(graph, "()-[t:TARGETS {pmids: []}]->()")


def test_mirtarbases_host_is_reached_with_its_one_cipher_and_its_certificate_is_checked(online, tmp_path, monkeypatch):
    write_certificate(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "public.crt", tmp_path / "private.key")
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("AES128-GCM-SHA256")
    with serving(context) as server:
        online(server)
        server.files = {MIRTARBASE: b"table", "current.geneontology.org/ontology/go-basic.obo": b"terms"}
        with pytest.raises(DownloadError, match="CERTIFICATE_VERIFY_FAILED"):
            download_source(get_source("mirtarbase"))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "public.crt"))
        assert download_source(get_source("mirtarbase"))[0].read_bytes() == b"table"
        with pytest.raises(DownloadError, match="SSL"):
            download_source(get_source("go"))


def test_wikipathways_is_found_by_its_date_or_as_the_newest(publisher):
    source = get_source("pathways")
    last_month = source.downloads("wikipathways")[0].urls[2].removeprefix("https://")
    dated = "data.wikipathways.org/20260310/gmt/wikipathways-20260310-gmt-Homo_sapiens.gmt"
    publisher.files = {dated: b"march", last_month: b"newest"}
    assert download_source(source, "wikipathways-20260310")[0].read_bytes() == b"march"
    assert download_source(source, "wikipathways")[0].read_bytes() == b"newest"


def test_a_page_of_wrapped_text_is_not_taken_for_mirbases_file(publisher, example):
    publisher.files = as_published(example) | {"www.mirbase.org/download/hsa.gff3": b"<p>##gff-version 3<br></p>"}
    assert "current-hsa.gff3" not in [path.name for path in download_source(get_source("mirbase"))]


def matrix(platform, sample, probes):
    rows = "".join(f'"{probe}"\t{200 + n}\n' for n, probe in enumerate(probes))
    return gzip.compress(
        f'!Series_geo_accession\t"GSE1234"\n!Sample_geo_accession\t"{sample}"\n!Sample_platform_id\t"{platform}"\n'
        f'!series_matrix_table_begin\n"ID_REF"\t"{sample}"\n{rows}!series_matrix_table_end\n'.encode()
    )


def test_a_series_comes_by_accession_with_each_platform_and_its_probe_names(simulated, publisher, cli):
    names = [f"GSE1234-{platform}_series_matrix.txt.gz" for platform in ("GPL1", "GPL2")]
    publisher.files[f"{GEO}/matrix/"] = "".join(f'<html><a href="{name}">{name}</a>' for name in names).encode()
    for n, name in enumerate(names, 1):
        publisher.files[f"{GEO}/matrix/{name}"] = matrix(f"GPL{n}", f"GSM{n}", ["A_1", "A_2"])
        publisher.files[f"www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=GPL{n}&targ=self&form=text&view=full"] = (
            f"^PLATFORM = GPL{n}\n!platform_table_begin\nID\tmiRNA_ID\nA_1\thsa-miR-2000{n}a-5p\n"
            f"A_2\thsa-miR-2000{n}b-5p\n!platform_table_end\n"
        ).encode()
    outcome = cli("etl", "load", "expression", "gse1234")
    assert outcome.code == 0, outcome.err
    found = simulated.rows(
        "MATCH (x:Sample)-[:IN_STUDY]->(s)-[:MEASURES]->(m) WHERE s.name STARTS WITH 'GSE1234' RETURN x.name, m.name"
    )
    assert {("GSM1", "hsa-miR-20001a-5p"), ("GSM2", "hsa-miR-20002b-5p")} <= set(found)
    publisher.requests.clear()
    assert "unchanged" in cli("etl", "load", "expression", "GSE1234").out and publisher.requests == []


def test_a_series_without_its_platforms_table_comes_as_the_family_file(publisher):
    publisher.files[f"{GEO}/matrix/GSE1234_series_matrix.txt.gz"] = matrix("GPL1", "GSM1", ["A_1"])
    source = get_source("expression")
    assert [path.name for path in series_files(source, "GSE1234")] == ["GSE1234_series_matrix.txt.gz"]
    publisher.files[f"{GEO}/soft/GSE1234_family.soft.gz"] = gzip.compress(b"^DATABASE = GeoMiame")
    assert [path.name for path in series_files(source, "GSE1234")] == ["GSE1234_family.soft.gz"]
    with pytest.raises(DownloadError, match="GSEnnn/GSE12/matrix"):
        series_files(source, "GSE12")


def test_a_source_and_its_prerequisites_are_downloaded_once(graph, example, publisher):
    release_4 = b"code\tPMID\tmiRNA\tdisease\tdescription\nother\t1\thsa-mir-20001a\tColon Cancer\tx\n"
    publisher.files = as_published(example) | {f"{HMDD}/alldata_v4.txt": release_4}
    mirgraph.load(graph, "hmdd", release="v4")
    assert count(graph, "(:MiRNA {mapped: true})-[:ASSOCIATED_WITH]->(:Disease {name: 'Colonic Neoplasms'})") == 1
    assert count(graph, "(:Atlas)") == 2
    publisher.requests.clear()
    mirgraph.load(graph, "hmdd", release="v4")
    assert publisher.requests == []


@pytest.mark.parametrize("name", [name for name in SOURCES.names() if get_source(name).downloads])
def test_a_moved_file_says_where_to_put_it_by_hand(name, publisher):
    with pytest.raises(DownloadError, match=rf"404.*save it as .*downloads/{name}/"):
        download_source(get_source(name))


@pytest.mark.parametrize(
    ("body", "missing", "cause"),
    [(b"<html>Not here</html>", 0, "web page"), (b"other", 0, "checksum"), (b"go", 2, "IncompleteRead")],
)
def test_a_bad_download_never_reaches_the_cache_or_spoils_it(body, missing, cause, publisher):
    download = Download("file", ("https://publisher.invalid/file",), hashlib.sha256(b"good").hexdigest())
    source = replace(get_source("go"), downloads=releases(current=[download]))
    publisher.files["publisher.invalid/file"] = b"good"
    (path,) = download_source(source)
    publisher.files["publisher.invalid/file"], publisher.missing_bytes = body, missing
    with pytest.raises(DownloadError, match=cause):
        download_source(source, refresh=True)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == b"good"


def test_a_half_finished_jar_is_fetched_again_and_a_wrong_one_refused(publisher, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRGRAPH_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("MIRGRAPH_MAVEN_URL", publisher.url)
    (tmp_path / "jars.txt").write_text(f"org/x/1/x-1.jar {hashlib.sha256(b'whole').hexdigest()}\n")
    publisher.files["org/x/1/x-1.jar"] = b"whole"
    (jar,) = fetch_jars(tmp_path / "jars.txt")
    jar.write_bytes(b"who")
    assert fetch_jars(tmp_path / "jars.txt")[0].read_bytes() == b"whole"
    jar.unlink()
    publisher.files["org/x/1/x-1.jar"] = b"forged"
    with pytest.raises(DownloadError, match="MIRGRAPH_MAVEN_URL"):
        fetch_jars(tmp_path / "jars.txt")
    assert not jar.exists()
