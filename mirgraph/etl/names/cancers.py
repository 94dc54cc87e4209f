"""TCGA's cancers, each with the MeSH heading that fits it best. The choice of headings is model-labelled."""

from typing import NamedTuple


class Cancer(NamedTuple):
    title: str
    mesh: str


CANCERS = {
    "ACC": Cancer("Adrenocortical carcinoma", "Adrenocortical Carcinoma"),
    "BLCA": Cancer("Bladder urothelial carcinoma", "Urinary Bladder Neoplasms"),
    "BRCA": Cancer("Breast invasive carcinoma", "Breast Neoplasms"),
    "CESC": Cancer("Cervical carcinoma", "Uterine Cervical Neoplasms"),
    "CHOL": Cancer("Cholangiocarcinoma", "Cholangiocarcinoma"),
    "COAD": Cancer("Colon adenocarcinoma", "Colonic Neoplasms"),
    "DLBC": Cancer("Diffuse large B-cell lymphoma", "Lymphoma, Large B-Cell, Diffuse"),
    "ESCA": Cancer("Oesophageal carcinoma", "Esophageal Neoplasms"),
    "GBM": Cancer("Glioblastoma", "Glioblastoma"),
    "HNSC": Cancer("Head and neck squamous cell carcinoma", "Squamous Cell Carcinoma of Head and Neck"),
    "KICH": Cancer("Kidney chromophobe carcinoma", "Carcinoma, Renal Cell"),
    "KIRC": Cancer("Kidney clear cell carcinoma", "Carcinoma, Renal Cell"),
    "KIRP": Cancer("Kidney papillary cell carcinoma", "Carcinoma, Renal Cell"),
    "LAML": Cancer("Acute myeloid leukaemia", "Leukemia, Myeloid, Acute"),
    "LGG": Cancer("Lower grade glioma", "Glioma"),
    "LIHC": Cancer("Liver hepatocellular carcinoma", "Carcinoma, Hepatocellular"),
    "LUAD": Cancer("Lung adenocarcinoma", "Adenocarcinoma of Lung"),
    "LUSC": Cancer("Lung squamous cell carcinoma", "Carcinoma, Non-Small-Cell Lung"),
    "MESO": Cancer("Mesothelioma", "Mesothelioma, Malignant"),
    "OV": Cancer("Ovarian serous carcinoma", "Carcinoma, Ovarian Epithelial"),
    "PAAD": Cancer("Pancreatic adenocarcinoma", "Carcinoma, Pancreatic Ductal"),
    "PCPG": Cancer("Pheochromocytoma and paraganglioma", "Paraganglioma"),
    "PRAD": Cancer("Prostate adenocarcinoma", "Prostatic Neoplasms"),
    "READ": Cancer("Rectum adenocarcinoma", "Rectal Neoplasms"),
    "SARC": Cancer("Sarcoma", "Sarcoma"),
    "SKCM": Cancer("Skin cutaneous melanoma", "Melanoma"),
    "STAD": Cancer("Stomach adenocarcinoma", "Stomach Neoplasms"),
    "TGCT": Cancer("Testicular germ cell tumours", "Testicular Neoplasms"),
    "THCA": Cancer("Thyroid carcinoma", "Thyroid Cancer, Papillary"),
    "THYM": Cancer("Thymoma", "Thymoma"),
    "UCEC": Cancer("Endometrial carcinoma", "Endometrial Neoplasms"),
    "UCS": Cancer("Uterine carcinosarcoma", "Carcinosarcoma"),
    "UVM": Cancer("Uveal melanoma", "Uveal Neoplasms"),
}
