"""Tidying the text of a cell, and telling names from placeholders."""

import codecs
import re

import polars as pl

_NOTHING = (
    r"[\W_]*|#?n/?a|n\.a\.?|nan|nat|null|none|nil|tb[ad]|unknown|not (available|applicable|known)"
    r"|#(ref!|value!|name\?)|\\n|无|暂无|不详|未知|不明确?"
)
_WITHHELD = (
    r".*(\bun-? ?dis?closed|\b(not|non)[- ]?disclosed|\bunnamed).*"
    r"|.*(未透露|未披露|未公开|未公布|不公开|未透漏).*"
)
_CROWD_WORD = (
    r"(a|group|of|consortium|multiple|several|various|other|existing|new|unknown|anonymous|angel"
    r"|individual|private|institutional|strategic|hni|and|&|\d+)"
)
# A crowd that has no name, such as "Group of angel investors".
_CROWD = (
    rf"({_CROWD_WORD} )+(investors?|hnis?|individuals)\.?|(& |and )?others?\.?|angels|hnis?"
    r"|investors|anonymous|confidential|various|etc\.?|et al\.?|(知名)?个人(投资[者人]|天使)?"
    r"|天使投资人|其[他它](投资[方者人]|机构)?|匿名(投资[者人])?|等"
)
_LEFTOVERS = "others?|unspecified|misc|miscellaneous|uncategori[sz]ed|其[他它]"
PLACEHOLDERS = {
    "investor": f"{_NOTHING}|{_WITHHELD}|{_CROWD}",
    "company": f"{_NOTHING}|{_WITHHELD}",
    "label": f"{_NOTHING}|{_WITHHELD}|{_LEFTOVERS}",
    "nothing": _NOTHING,
}
_ROLE_REMARK = (
    r"(?i)\s*[(（]((private|angel|individual|existing|new|lead|co-lead) investors?|(co-)?lead"
    r"|angel|individual|领投|跟投|个人)[)）]$"
)


def tidy(text: pl.Series) -> pl.Series:
    """Without outer, doubled or invisible spaces, and with bytes printed as \\xNN restored."""
    escaped = text.filter(text.str.contains("\\x", literal=True)).unique()
    if len(escaped):
        restored = [re.sub(r"(\\+x[0-9a-f]{2})+", _unescape, cell) for cell in escaped]
        text = text.replace(escaped, restored)
    text = text.str.replace_all(r"\\\\n", " ").str.replace_all("[\u200b\ufeff\u00ad]", "")
    return text.str.replace_all(r"[\s\x00-\x1f]{2,}|[[\s\x00-\x1f]&&[^ ]]", " ").str.strip_chars()


def _unescape(found: re.Match[str]) -> str:
    return codecs.decode(re.sub(r"\\+x", "", found[0]), "hex").decode(errors="replace")


def names_in(text: pl.Series, kind: str) -> pl.Series:
    """Each cell tidied, or null where it is one of that kind's `PLACEHOLDERS`."""
    text = tidy(text)
    if kind == "investor":
        text = text.str.replace(_ROLE_REMARK, "")
    return text.set(text.str.contains(f"(?i)^({PLACEHOLDERS[kind]})$").fill_null(False), None)
