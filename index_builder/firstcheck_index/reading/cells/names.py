"""Tidying the text of a cell, and telling names from placeholders."""

import codecs
import re
from collections.abc import Iterable

import polars as pl
from babel import Locale
from cleanco.termdata import terms_by_country, terms_by_type

_NOTHING = (
    r"[\W_]*|#?n/?a|n\.a\.?|nan|nat|null|none|nil|tb[ad]|unknown|not (available|applicable|known)"
    r"|#(div/0!|ref!|value!|name\?|num!|null!|spill!|calc!|error!)|\\n|无|暂无|不详|未知|不明确?"
)
_WITHHELD = (
    r".*(\bun-? ?dis?closed|\b(not|non)[- ]?disclosed|\bunnamed).*"
    r"|.*(未透露|未披露|未公开|未公布|不公开|未透漏|非公開|비공개).*"
    r"|non communiquée?|no revelad[oa]|não divulgad[oa]|nicht (bekannt|genannt)|k\. ?a\."
)
_CURRENCY_NAMES = "\n".join(Locale("en").currencies.values())
_NATIONALITIES = {*re.findall(r"(?m)^\w+(?:[aie]n|ish|ese|i|ch|ss)(?= )", _CURRENCY_NAMES)}
"""As in "Swiss Franc" and "German Mark"."""
_CROWD_WORD = (
    r"(a|group|of|consortium|multiple|several|various|other|existing|new|unknown|anonymous|angel"
    r"|individual|private|institutional|strategic|hni|and|&|\d+|business|current|previous|returning"
    r"|some|many|numerous|additional|more|further|local|foreign|prominent|notable"
    r"|well-known|retail|high[- ]net[- ]worth|the|its|two|three|four|five|unidentified|unspecified)"
)
_ADJECTIVE = rf"({_CROWD_WORD}|{'|'.join(sorted(_NATIONALITIES))}|us|uk|american|asian)"
_ADJECTIVE_IN_LIST = (
    rf"({_ADJECTIVE}|international|old|early|seed|financial|domestic|regional|leading|renowned"
    r"|experienced|professional|public)"
)
_CROWD_NOUN = "investors?|hnis?|individuals|shareholders?|backers|family offices?|business angels?"
CROWD = (
    # With capitals, "Swiss Business Angels" is a club.
    rf"({_CROWD_WORD}[ /])*({_CROWD_NOUN})\.?|({_ADJECTIVE}[ /])+(?-i:{_CROWD_NOUN})\.?"
    r"|(& |and |among )?others?( \(.*\))?\.?|\d+\+ (business )?angels|multiple|bootstrapped"
    r"|self-?funded|(weitere |diverse |mehrere )?(bestands|alt|privat)?investoren"
    r"|(und )?weitere( business angels)?"
    r"|u\. ?a\.|(et )?(d')?autres|(des )?investisseurs( (historiques|privés|existants))?"
    r"|(y )?otros( inversores)?|inversores (privados|ángeles)|(e )?outros( investidores)?"
    r"|(個人|既存)(投資家|株主)|(개인|기존) ?투자자|частные инвесторы"
    r"|((several|various|multiple|other|some|individual|private|(a )?group of) )*"
    r"(angels|vcs|funds)|(the )?(founders?|management|employees)|friends (and|&) family"
    r"|anonymous|confidential|various|etc\.?|et al\.?|(知名)?个人(投资[者人]|天使)?"
    r"|天使投资人|其[他它](投资[方者人]|机构)?|匿名(投资[者人])?|等|[老原]股东|现有(股东|投资[方者人])"
)
"""Investors without a name, such as "Group of angel investors"."""
CROWD_IN_LIST = (
    rf"(?i)(^|[,;]\s*|\s(and|&)\s)(({_ADJECTIVE_IN_LIST},? )+(and|&) )?({_ADJECTIVE_IN_LIST} )+"
    rf"(?-i:{_CROWD_NOUN})\.?\s*$"
)
"""As in "Alder, Swiss, German and French investors", which must go before the list is split."""
_TERMS = {term.strip(" .") for own in (terms_by_type | terms_by_country).values() for term in own}
_DOTTED = {term for term in _TERMS if not term.isalpha()} | {"n.a", "s.l.u", "s.à r.l"}
_PLAIN = {"inc", "llc", "llp", "lp", "ltd", "plc", "corp", "gmbh", "limited"}
# Most short forms without dots, such as SEP and CIC, are also the names of funds.
_SHORT = {"ab", "ag", "bv", "co", "kg", "nv", "oy", "pte", "pty", "pvt", "sa", "sl", "spa", "srl"}
_SHORT |= {"fcr", "lda", "scr", "sgeic", "sgr", "unipessoal"}
LEGAL_FORMS = sorted({*_DOTTED, *_PLAIN, *_SHORT, *(term for term in _TERMS if len(term) > 3)})
"""Each without its closing dot."""


def any_form(forms: Iterable[str]) -> str:
    """A pattern for one or more legal forms in a row."""
    one = "|".join(form.replace(".", r"\.") for form in sorted(forms))
    return rf"({one})\.?( ({one})\.?)*"


_NO_NAME = rf"true|false|https?://\S+|{any_form(_DOTTED | _PLAIN)}|(?-i:new|existing|local)"
_LEFTOVERS = "others?|unspecified|misc|miscellaneous|uncategori[sz]ed|其[他它]"
PLACEHOLDERS = {
    "investor": f"{_NOTHING}|{_WITHHELD}|{CROWD}|{_NO_NAME}",
    "company": f"{_NOTHING}|{_WITHHELD}",
    "label": f"{_NOTHING}|{_WITHHELD}|{_LEFTOVERS}",
    "text": _NOTHING,
}
"""What says nothing, for each kind of cell. A label is a tag, a stage, a place or the like."""
LEAD_MARK = (
    r"(?i)\s*[(（\[]\s*((co-?)?lead( investor|, [^()]*)?|(联合|独家)?领投方?)\s*[)）\]]"
    r"|\s[-–] lead$|^((co-)?led by|lead:)\s"
)
CLAUSE_END = "(联合|共同|独家|继续)?[领跟参]投$"
"""As in "A、B领投，C跟投", where it speaks of every name since the last one."""
_REMARKS = (
    LEAD_MARK,
    r"(?i)\s*[(（]((private|angel|individual|existing|new) investors?|angel|individual|participant"
    r"|follow[- ]on|existing|new|returning|[$€£][\d.,]+ ?[kmb]?|跟投|个人)[)）]$",
    r"(?i)^((with )?participation (from|of|by)|including) |^[老原]股东\B| \+\d+$|等多家\S*$",
)
# As in "Brill Corp (NYS: BRL)".
_TICKER = r"\s*\([A-Z]{2,8}: ?[A-Z0-9.]+( [A-Z])?\)"
# PitchBook puts the partners on a deal right after their firm: "Alder Peak(Jo Marn)".
_PARTNERS = r"([\p{Latin}\d.)])\([\p{Lu}&&\p{Latin}][^\s()]* ([^()]|\([^()]*\))*\)$"


def tidy(text: pl.Series) -> pl.Series:
    """Without outer, doubled or invisible spaces, and with accents composed.

    Bytes that were printed as \\xNN are restored.
    """
    escaped = text.filter(text.str.contains("\\x", literal=True)).unique()
    if len(escaped):
        restored = [re.sub(r"(\\+x[0-9a-f]{2})+", _unescape, cell) for cell in escaped]
        text = text.replace(escaped, restored)
    text = text.str.normalize("NFC")
    text = text.str.replace_all(r"\\\\n", " ").str.replace_all("[\u200b\ufeff\u00ad]", "")
    return text.str.replace_all(r"[\s\x00-\x1f]{2,}|[[\s\x00-\x1f]&&[^ ]]", " ").str.strip_chars()


def _unescape(found: re.Match[str]) -> str:
    return codecs.decode(re.sub(r"\\+x", "", found[0]), "hex").decode(errors="replace")


def names_in(text: pl.Series, kind: str) -> pl.Series:
    """Each cell tidied, or null where it is one of that kind's `PLACEHOLDERS`."""
    if text.is_empty():
        return text  # Its patterns take longer to compile than a small column takes to match.
    text = tidy(text)
    if kind == "investor":
        text = text.str.replace(_PARTNERS, "${1}")
        for remark in _REMARKS:
            text = text.str.replace(remark, "")
    if kind in ("investor", "company"):
        text = text.str.replace(_TICKER, "")
    return text.set(text.str.contains(f"(?i)^({PLACEHOLDERS[kind]})$").fill_null(False), None)
