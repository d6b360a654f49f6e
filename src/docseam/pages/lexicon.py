"""Words that open and close documents in English, Dutch, German, French and Spanish. They match lower case."""

import re
from collections import Counter

WORD = re.compile(r"[a-z\w][a-z\w]++")  # the range spares most letters a look-up in Unicode's tables
_MONTH = (
    r"(?:jan|ene|f[eé][bv]|m[aä]a?r|mrt|a[pvb]r|ma[yi]|mei|jui?[nl]|a[uo][gû]|ago|sep|o[ck]t|nov|d[eéi][cz])"
    r"[a-zéû]{0,7}\.?"
)
DATE = re.compile(
    rf"\b(?:\d{{1,2}}(?:st|nd|rd|th|\.)? ?(?:de )?{_MONTH},? ?(?:de )?\d{{4}}"
    rf"|{_MONTH} ?(?:\d{{1,2}}[a-z]{{0,2}},? ?)?\d{{4}}"
    r"|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}|\d{4}-\d\d-\d\d)\b"
)
FIELD = re.compile(
    r"^(from|to|cc|sent|subject|date|re|attn|importance|attachments|van|aan|verzonden|onderwerp|datum|betreft|bijlagen"
    r"|von|an|gesendet|betreff|de|à|objet|envoyé|para|asunto|fecha|enviado) ?(?:[:;]|$)",
    re.M,
)
SALUTATION = re.compile(
    r"^(?:dear|gentlemen|ladies and|hi|hello|good (?:morning|afternoon)|to whom it|geachte?|beste|hoi|hallo|dag|l\.s\."
    r"|goede ?(?:morgen|middag)|sehr geehrte[rs]?|liebe[rs]?|guten tag|madame|monsieur|bonjour"
    r"|ch[eè]re?|estimad[oa]s?)\b"
)
CLOSING = re.compile(
    r"sincerely|regards|truly yours|yours (?:truly|faithfully|very)|cordially|respectfully|best wishes|^thanks?\b"
    r"|groet|hoogachtend|^gr\b|gr(?:üß|uß|üss)e|cordialement|salutations|atentamente|saludos"
)
SIGNING = re.compile(
    r"signature|signed|/s/|attest|witness|adjourn|^by ?:|^cc ?:|enclosure|^title ?:|handtekening|ondertek|namens|aldus"
    r"|unterschrift|^anlagen?\b|fait à|firma\b|secretar|clerk|voorzitter"
)
TOTAL = re.compile(r"\b(?:total|totaal|gesamt|summe|amount due|balance due|te betalen|thank you)")
CONTACT = re.compile(
    r"\b(?:tel|phone|fax|telefo+n|p\.? ?o\.? box|postbus|postfach|street|avenue|suite|drive|road)\b"
    r"|straat|straße|www\.|@|\b\d{4} ?[a-z]{2} [a-z]|, [a-z]+\.? \d{5}\b|\d{3}[-.)] ?\d{3}[-.]\d{4}"
)
KIND = re.compile(
    r"\b(?:agenda|agreement|application|by-law|certificate|contract|declarations?|form|invoice|letter|memo(?:randum)?|minutes"
    r"|notice|order|ordinance|policy|proposal|quote|receipt|release|report|resolution|statement|summary|update"
    r"|\w*(?:verslag|overeenkomst|verklaring|besluit|brief|formulier|rapport|blad|overzicht|vertrag|bericht|rechnung)"
    r"|aanvraag|akte|factuur|nota|notitie|notulen|offerte|antrag|bescheid|protokoll|facture|contrat|attestation|avis"
    r"|factura|contrato|informe|solicitud)\b"
)
ANNEX = re.compile(r"^(?:appendix|exhibit|annex[eo]?|schedule|attachment|addendum|bijlage|anlage|anhang)\b")
CONTINUED = re.compile(r"continu(?:ed|ation)|cont'?d|vervolg\b|z\.o\.z|fortsetzung|übertrag|\(suite\)")
ITEM = re.compile(
    r"^(?:(?:section|article|artikel|§) ?(\d{1,2})\b|\(?(\d{1,2})(?:\.\d{1,2}\b|[.)](?!\d))|\(?([a-z])[.)](?: |$))"
)

_PAGE = r"(?:page|p[aá]gina|pag\.?|pg\.?|blad(?:zijde)?|blz\.?|seite|blatt|sheet)"
_OF = r"(?:of|van|von|sur|de|di|/)"
_SPELT = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
SPELT = {word: number for number, word in enumerate(_SPELT, 1)}
NAMED_NUMBER = re.compile(
    rf"\b{_PAGE}(?: no\.?)?[ :#-]{{0,3}}(\d{{1,3}}|{'|'.join(_SPELT)})(?: ?{_OF} ?(\d{{1,3}}))?\b"
)
OUT_OF = re.compile(rf"(?:^|[a-z] )(\d{{1,3}}) ?{_OF} ?(\d{{1,3}})$")
BARE_NUMBER = re.compile(r"^[-–—(\[]? ?(\d{1,3}) ?[-–—)\].]?$|[-–—|] ?(\d{1,3}) ?[-–—]$")


def words_in(text: str) -> Counter[str]:
    """Return how often each word occurs, in lower case."""
    return Counter(WORD.findall(text.lower()))
