"""Simulated associations, targets, annotations, disease genes and pathways."""

import numpy as np

from mirgraph.etl.simulation.vocabularies import GO_LEAVES, GO_NAMESPACES, RNA_BINDING, doid_id, go_id
from mirgraph.etl.simulation.world import FAMILY_SIZE, TISSUES, World, entrez, gene, mature, mirna

FIRST_PMID = 900_000_000
"""Far beyond any real paper's."""
CATEGORIES = ["tissue_expression_up", "tissue_expression_down", "target gene", "circulation_biomarker_diagnosis_up"]


def associations(world: World) -> tuple[str, str]:
    """An HMDD table of the reported pairs, and a validation table of true pairs, most of them not reported."""
    rng, shape = world.rng("associations"), (world.mirnas, len(world.diseases))
    true = rng.random(shape) < np.where(world.same_organ(*shape), 0.85, 0.03)
    fame = rng.uniform(0.35, 0.9, world.mirnas)[:, None]
    reported = true & (rng.random(shape) < fame)
    rows = [
        f"{rng.choice(CATEGORIES)}\t{mirna(m)}\t{world.diseases[d]}\t{FIRST_PMID + rng.integers(10**6)}\tSimulated.\n"
        for m, d in np.argwhere(reported)
        for _ in range(1 + rng.poisson(fame[m, 0]))
    ]
    confirmed = [f"{mirna(m)}\t{world.diseases[d]}\n" for m, d in np.argwhere(true & (rng.random(shape) < 0.7))]
    return "category\tmir\tdisease\tpmid\tdescription\n" + "".join(rows), "miRNA\tdisease\n" + "".join(confirmed)


def targets(world: World) -> str:
    rng = world.rng("support")
    kinds = [
        "Luciferase reporter assay,Functional MTI",
        "HITS-CLIP,Functional MTI (Weak)",
        "Western blot,Non-Functional MTI",
    ]
    header = (
        "miRTarBase ID,miRNA,Species (miRNA),Target Gene,Target Gene (Entrez ID),Species (Target Gene),"
        "Experiments,Support Type,References (PMID)\n"
    )
    return header + "".join(
        f"SIM{n},{mature(m, 5 if rng.random() < 0.8 else 3)},hsa,{gene(g)},{entrez(g)},hsa,"
        f"{rng.choice(kinds, p=[0.35, 0.63, 0.02])},{FIRST_PMID + rng.integers(10**6)}\n"
        for n, (m, g) in enumerate(world.links("targets", world.mirnas, world.genes, 0.25, 0.02))
    )


def predicted_targets(world: World) -> dict[str, str]:
    """TargetScan's two files. The 5p arms of a family share a seed."""
    rng, families = world.rng("context"), -(-world.mirnas // FAMILY_SIZE)
    seeds = ["".join("ACGU"[family >> 2 * place & 3] for place in range(7)) for family in range(families)]
    members = [f"{seeds[m // FAMILY_SIZE]}\t9606\t{mature(m)}\n" for m in range(world.mirnas)]
    rows = [
        f"{gene(g)}\t{seeds[family]}\t9606\t{-rng.exponential(0.2):.3f}\n"
        for family, g in world.links("sites", families, world.genes, 0.2, 0.01)
    ]
    header = "Gene Symbol\tmiRNA family\tSpecies ID\tCumulative weighted context++ score\n"
    return {
        "simulated_Family_Info.txt": "Seed+m8\tSpecies ID\tMiRBase ID\n" + "".join(members),
        "simulated_Summary_Counts.txt": header + "".join(rows),
    }


def annotations(world: World) -> str:
    terms = [(g, RNA_BINDING) for g in range(0, world.genes, 3)]
    for n, namespace in enumerate(GO_NAMESPACES):
        links = world.links(namespace, world.genes, len(TISSUES) * GO_LEAVES, 0.4, 0.02)
        terms += [(g, go_id(n, *divmod(leaf, GO_LEAVES))) for g, leaf in links]
    return "!gaf-version: 2.2\n!Simulated.\n" + "".join(
        f"UniProtKB\tS{g + 1:05d}\t{gene(g)}\tinvolved_in\t{term}\tPMID:{FIRST_PMID}\tIDA\t\tP\t\t\tprotein\ttaxon:9606"
        "\t20200101\tSimulated\t\t\n"
        for g, term in terms
    )


def disease_genes(world: World) -> str:
    return "".join(
        f"ENSP9{g:010d}\t{gene(g)}\t{doid_id(world, world.diseases[d])}\t{world.diseases[d]}"
        f"\tSimulated\tCURATED\t{4 + g % 2}\n"
        for g, d in world.links("disease genes", world.genes, len(world.diseases), 0.2, 0.003)
    )


def pathways(world: World) -> dict[str, str]:
    """A GMT library of three pathways an organ, and a GPML map of each organ's first."""
    links, files, lines = world.links("pathways", 3 * len(TISSUES), world.genes, 0.35, 0.01), {}, []
    for p in range(3 * len(TISSUES)):
        name, key, members = (
            f"Simulated {TISSUES[p // 3]} pathway {p % 3 + 1}",
            f"WP{90001 + p}",
            links[links[:, 0] == p, 1],
        )
        lines.append("\t".join([name, key, *map(gene, members)]) + "\n")
        if p % 3 == 0:
            places = [(80 + 130 * (n % 5), 50 + 70 * (n // 5)) for n in range(len(members))]
            nodes = "".join(
                f'<DataNode TextLabel="{gene(g)}" Type="GeneProduct"><Graphics CenterX="{x}" CenterY="{y}" Width="80" '
                f'Height="25"/><Xref Database="Entrez Gene" ID="{entrez(g)}"/></DataNode>\n'
                for g, (x, y) in zip(members, places, strict=True)
            )
            arrows = "".join(
                f'<Interaction><Graphics><Point X="{x}" Y="{y - 57}"/><Point X="{x}" Y="{y - 13}" ArrowHead="Arrow"/>'
                "</Graphics></Interaction>\n"
                for x, y in places[5:]
            )
            files[f"{key}.gpml"] = (
                f'<Pathway xmlns="http://pathvisio.org/GPML/2013a" Name="{name}" Version="{key}" '
                f'Organism="Homo sapiens">\n{nodes}{arrows}</Pathway>\n'
            )
    return {"simulated.gmt": "".join(lines), **files}
