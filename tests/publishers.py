"""A server on loopback that answers as the publishers did in late 2026, at MIRROR/host/path."""

import datetime
import gzip
import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd

from tests.simulated_tcga import xena_files

HMDD = "www.cuilab.cn/static/hmdd3/data"
MIRTARBASE = "awi.cuhk.edu.cn/miRTarBase/downloads/files/10.0/hsa_MTI.csv"
MIRMINE = "raw.githubusercontent.com/bioc/miRmine/e0e9bebc25cf401d5bcf0574025f272394be8078/inst/extdata"
TARGETSCAN = "www.targetscan.org/vert_80/vert_80_data_download"
XENA = "tcga-pancan-atlas-hub.s3.us-east-1.amazonaws.com/download"
GEO = "ftp.ncbi.nlm.nih.gov/geo/series/GSE1nnn/GSE1234"


@contextmanager
def serving(tls=None):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            body = server.files.get(self.path[1:])
            status = 404 if body is None else 200
            if self.path[1:] == MIRTARBASE and not self.headers["User-Agent"].startswith("Mozilla/"):
                status, body = 403, None
            self.send_response(status)
            self.send_header("Content-Length", str(len(body or b"") + server.missing_bytes))
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.requests, server.missing_bytes = {}, [], 0
    server.url = f"http://127.0.0.1:{server.server_port}"
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"https://localhost:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def _zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


def as_published(example):
    """The simulated example at the publishers' addresses. As there, miRBase has no aliases and no families."""

    def read(source, pattern="*"):
        return next((example / source).glob(pattern)).read_bytes()

    first = pd.read_csv(example / "hmdd/simulated_alldata.txt", sep="\t", nrows=1).drop(columns="description")
    first.assign(mesh_name=first["disease"], causality="yes").to_excel(causal := io.BytesIO(), index=False)
    later = (
        b"##gff-version 3\n# microRNAs: miRBase v23.1\n"
        b"chr1\t.\tmiRNA\t1\t22\t.\t+\t.\tID=MIMAT9000000;Name=hsa-miR-20001a-1-5p;Derives_from=MI9000000\n"
    )
    no_paper = b"X,hsa-miR-20001a-5p,hsa,SIMG250,900000250,hsa,HITS-CLIP,Functional MTI (Weak),1\n"
    mined = b"x\tSIMG250\tDOID:900001\tcolon\t7.2\t3.6\turl\n"
    tried = b"x\tSIMG249\tDOID:900001\tcolon\tTIGA\tMeanRankScore = 90\t2.1\n"
    channels = {"knowledge": read("diseases"), "experiments": tried, "textmining": mined}
    levels, outcomes = (text.encode() for text in xena_files().values())
    year = datetime.date.today().year
    return {
        f"nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc{year}.gz": gzip.compress(read("mesh")),
        "www.mirbase.org/download_version_files/22/miRNA.dat": read("mirbase", "miRNA.dat"),
        "www.mirbase.org/download_version_genome_files/22/hsa.gff3": read("mirbase", "hsa.gff3"),
        "www.mirbase.org/download/hsa.gff3": later,
        "www.mirbase.org/download/mature.fa": b">hsa-miR-20001a-1-5p MIMAT9000000 Homo sapiens\nACGU\n",
        "www.mirbase.org/download/hairpin.fa": b">hsa-mir-20001a MI9000000 Homo sapiens\nACGU\nACGU\n",
        "mirgenedb.org/gff/hsa?sort=pos&all=1": read("mirgenedb"),
        "mirgenedb.org/fasta/hsa?mat=1": b">Hsa-Mir-20001-P1_5p\nACGU\n",
        f"{HMDD}/alldata.txt": read("hmdd"),
        f"{HMDD}/S1_HMDD3_causal_info.xlsx": causal.getvalue(),
        f"{MIRMINE}/miRmine-tissues.csv": read("atlas"),
        f"{MIRMINE}/miRmine-cell-lines.csv": read("atlas"),
        "storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt": read("hgnc"),
        "current.geneontology.org/ontology/go-basic.obo": read("go"),
        "current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz": gzip.compress(read("goa")),
        MIRTARBASE: read("mirtarbase") + no_paper,
        f"{TARGETSCAN}/Summary_Counts.default_predictions.txt.zip": _zipped(
            "counts.txt", read("targetscan", "*Counts*")
        ),
        f"{TARGETSCAN}/miR_Family_Info.txt.zip": _zipped("families.txt", read("targetscan", "*Family*")),
        f"{XENA}/pancanMiRs_EBadjOnProtocolPlatformWithoutRepsWithUnCorrectMiRs_08_04_16.xena.gz": gzip.compress(
            levels
        ),
        f"{XENA}/Survival_SupplementalTable_S1_20171025_xena_sp": outcomes,
        "purl.obolibrary.org/obo/doid.obo": read("doid"),
        **{f"download.jensenlab.org/human_disease_{name}_filtered.tsv": text for name, text in channels.items()},
        "reactome.org/download/current/ReactomePathways.gmt.zip": _zipped("sets.gmt", read("pathways", "*.gmt")),
    }
