"""Writes the vectors that Sentence Transformers gives for texts.json, with each offered model.

Run it in this folder, with sentence-transformers installed: python reference.py
"""

import json
from pathlib import Path

from sentence_transformers import SentenceTransformer

MODELS: dict[str, tuple[str, str]] = {
    "english": ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    "multilingual": (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
}

texts: list[str] = json.loads(Path("texts.json").read_text(encoding="utf-8"))
for alias, (name, revision) in MODELS.items():
    vectors = SentenceTransformer(name, revision=revision).encode(texts, normalize_embeddings=True)
    rows = [json.dumps([round(float(x), 4) for x in vector], separators=(",", ":")) for vector in vectors]
    Path(f"{alias}.json").write_text("[\n" + ",\n".join(rows) + "\n]\n")
