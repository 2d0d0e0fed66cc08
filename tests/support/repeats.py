"""A function, and the copy of it that somebody writes again."""

SLUG = """\
def slugify(text):
    text = unicodedata.normalize("NFKC", text).casefold()
    text = text.encode("ascii", "replace").decode()
    text = re.sub(r"[^a-z0-9 ]", "", text).strip()
    text = "-".join(word for word in text.split() if word not in STOP_WORDS)
    return text[:80]
"""
SLUG_COPY = SLUG.replace("slugify", "make_slug").replace("text", "title")
