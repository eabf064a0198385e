"""Evidence that an order with no category is a laboratory test.

A test that is missed here is referred to staff, so the lists hold only what is unmistakable.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bots.lab.names import fold, words
from bots.lab.phrases import has_phrase
from bots.lab.settings import LabSettings

_LAB_CODE = re.compile(
    r"https?://loinc\.org/?\|\d+-\d|urn:oid:2\.16\.840\.1\.113883\.6\.1\|\d+-\d"
    # CPT's section for pathology and the laboratory, its proprietary analyses, and blood draws.
    r"|(\S*ama-assn\.org/go/cpt|urn:oid:2\.16\.840\.1\.113883\.6\.12)\|(8\d{4}|\d{4}U|3641[56])"
)

# These outweigh a code or a specimen: LOINC also covers imaging, vital signs and questionnaires.
_OTHER_WORK = """
    referral, refer, consult*, nursing, psychiatr*, counsel*, education, diet, vaccin*, infusion,
    injection, therapy, transfuse, administer, ct, cta, mr, mri, mra, us, xr, nm, pet, dxa, ray,
    xray, scan, ultraso*, radiogra*, mammogra*, mg breast, echocardio*, colonoscopy, endoscopy,
    ecg, ekg, eeg, electrocardio*, spirometry, oximetry, blood pressure, vital signs, heart rate,
    body weight, body height, body temperature, questionnaire, assessment, survey, note
"""
_CHLAMYDIA = re.compile(r"\b(ct (ng|gc)|(ng|gc) ct)\b")

# One of these makes a test of whatever else the name says.
_METHODS = """
    assay, immunoassay, serum, serolog*, culture, pcr, naat, elisa, antibod*, antigen, titer, titre,
    igg, igm, iga, ige, urinalysis, cytolog*, histolog*, histopatholog*, electrophoresis, smear,
    karyotype, genotyp*, toxicology, venipuncture, venepuncture, phlebotomy, blood test*,
    blood work, bloodwork, blood draw, urine test*, stool test*, lab test*, laboratory test*,
    throat swab, nasal swab, quantiferon, trough,
    in blood, in plasma, in urine, in stool, analisis de sangre, analisis de orina, cultivo,
    urocultivo, anticuerpo*, анализ крови, анализ мочи, анализ кала, посев, пцр, антитела,
    血常规, 尿常规, 便常规, 血清, 抗体, 抗原, 核酸, 血脂, 肝功能, 肾功能, 甲状腺功能, 血红蛋白
"""

# Many of these are also drugs or foods, so they count only in a name that says nothing else.
_TESTS = """
    cbc, fbc, blood count, hemogram, haemogram, hemoglobin, haemoglobin, hematocrit, haematocrit,
    hgb, hb, hct, wbc, rbc, platelet*, reticulocyte*, esr, sed rate, sedimentation rate, crp,
    reactive protein, bmp, cmp, metabolic, chem, chemistry, electrolyte*, lytes, sodium, potassium,
    chloride, bicarbonate, calcium, magnesium, phosphate, phosphorus, bun, urea, creatinine, egfr,
    gfr, cystatin, uric acid, urate, renal function, renal panel, kidney function, osmolality,
    lft, lfts, liver function, liver panel, liver enzymes, hepatic function, hepatic panel, alt,
    ast, alp, ggt, ldh, alkaline phosphatase, bilirubin, albumin, microalbumin, prealbumin, protein,
    amylase, lipase, ammonia, lactate, lactic acid, lipid*, cholesterol, hdl, ldl, triglyceride*,
    lipoprotein, apolipoprotein, homocysteine, glucose, blood sugar, a1c, hba1c, ogtt, gtt, peptide,
    insulin level, fasting insulin, tsh, t3, t4, ft3, ft4, tft, tfts, thyroid, thyroxine, tpo,
    thyrotropin, triiodothyronine, thyroglobulin, pth, parathyroid, cortisol, acth, aldosterone,
    renin, testosterone, estradiol, oestradiol, progesterone, prolactin, fsh, lh, amh, dhea, shbg,
    hcg, bhcg, pregnancy test, psa, cea, afp, ca 125, ca 19, ca 15, ferritin, iron, tibc,
    transferrin, vitamin, vit, b12, folate, folic acid, zinc, copper, lead level, blood lead, inr,
    ptt, aptt, pt inr, prothrombin, thromboplastin, coagulation, fibrinogen, dimer, troponin, bnp,
    probnp, ck, cpk, creatine kinase, procalcitonin, blood gas*, abg, vbg, ana, anca, ccp,
    rheumatoid factor, complement, immunoglobulin*, celiac, u e, ttg, hiv, hbv, hcv, hbsag, hpv,
    hsv, ebv, cmv, hepatitis, hep, herpes, mrsa, rpr, vdrl, syphilis, chlamydia, gonorrhea,
    gonorrhoea, sti, std, viral load, cd4, strep, monospot, covid test, flu test,
    pylori, occult blood, fobt, calprotectin, ova and parasites, gram stain, ua, drug screen,
    semen analysis, pap, blood type, blood group, type and screen, crossmatch, abo, rh, coombs,
    lithium level, digoxin level, tacrolimus level,
    hemograma, biometria hematica, quimica sanguinea, glucosa, glucemia, hemoglobina, colesterol,
    trigliceridos, perfil lipidico, perfil tiroideo, perfil hepatico, creatinina, ferritina,
    vitamina, prueba de embarazo, examen general de orina,
    глюкоза, гемоглобин, холестерин, липидограмма, коагулограмма, креатинин, ферритин, ттг, витамин,
    血糖, 空腹血糖
"""
_QUALIFIERS = """
    test*, panel, profile, screen*, level*, studies, count, ratio, time, function, tolerance,
    complete, full, basic, comprehensive, total, free, direct, indirect, partial, activated, random,
    fasting, routine, stat, repeat, quantitative, qualitative, automated, auto, differential, diff,
    reflex, blood, plasma, urine, stool, fecal, faecal, arterial, venous, hydroxy, oh, hormone,
    stimulating, glycated, glycosylated, saturation, binding, capacity, clearance, nitrogen,
    ionized, high sensitivity, hs, nt, beta, anti, rapid, swab, ag, ab, rna, dna, am, hour*, hr,
    throat, nasal, serial, sample, specimen, measurement, procedure, analysis,
    and, with, without, to, for, of, by, completo, completa, glicosilada, en ayunas, de, en
"""
_KNOWN = sorted(map(str.strip, f"{_TESTS},{_QUALIFIERS}".split(",")), key=len, reverse=True)
# Numbers and letters are parts of names too, as in "Vitamin D, 25-hydroxy".
_KNOWN_WORDS = re.compile(
    r"\b(" + "|".join(_KNOWN).replace("*", r"\w*") + r"|\d+[a-z]?|[a-z]\d*)\b"
)


class Asked(NamedTuple):
    """What an order asks for."""

    names: Sequence[str] = ()
    codes: Sequence[str] = ()  # each as `system|code`
    has_specimen: bool = False


class KnownTests:
    def __init__(self, settings: LabSettings) -> None:
        self._prepared = set(map(fold, settings.preparation))
        self._withheld = ",".join(test.replace(",", " ") for test in settings.withhold)

    def include(self, asked: Asked) -> bool:
        if not self._prepared.isdisjoint(map(fold, asked.names)):
            return True
        names = [_CHLAMYDIA.sub("chlamydia", " ".join(words(name))) for name in asked.names]
        if any(has_phrase(name, _OTHER_WORK) for name in names):
            return False
        if asked.has_specimen or any(map(_LAB_CODE.fullmatch, asked.codes)):
            return True
        return any(has_phrase(name, self._withheld) or _names_a_test(name) for name in names)


def _names_a_test(name: str) -> bool:
    if has_phrase(name, _METHODS):
        return True
    return has_phrase(name, _TESTS) and not _KNOWN_WORDS.sub("", name).strip()
